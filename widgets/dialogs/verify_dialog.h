#pragma once

#include "codegen/verify/verify.h"
#include "widgets/dialogs/dialog.h"

namespace binpoint::ui {

class Table;

/// Compiles and runs the export as soon as it opens, and shows the verdict.
class VerifyDialog : public Dialog {
    Q_OBJECT
public:
    VerifyDialog(Workspace& workspace, QWidget* parent);

private:
    void showVerdict(const Verdict& verdict, const Footprint& memory);
    void showLayers(const Verdict& verdict, const Footprint& memory);

    std::shared_ptr<const Revision> m_revision;
    QLabel* m_verdict;
    QLabel* m_detail;
    QBoxLayout* m_figures;
    Table* m_table;
    Job m_job;
};

} // namespace binpoint::ui
