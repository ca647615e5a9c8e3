#pragma once

#include "codegen/verify/verify.h"
#include "widgets/dialogs/dialog.h"

namespace binpoint::ui {

class Table;

/// Compiles and runs the export as soon as it opens, and shows the verification.
class VerifyDialog : public Dialog {
    Q_OBJECT
public:
    VerifyDialog(Workspace& workspace, QWidget* parent);

private:
    void showVerification(const Verification& verification, const Footprint& memory);
    void showLayers(const Verification& verification, const Footprint& memory);

    std::shared_ptr<const Revision> m_revision;
    QLabel* m_verification;
    QLabel* m_detail;
    QBoxLayout* m_figures;
    Table* m_table;
    Job m_job;
};

} // namespace binpoint::ui
