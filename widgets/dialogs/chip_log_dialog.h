#pragma once

#include "codegen/verify/chip_log.h"
#include "widgets/dialogs/dialog.h"

class QCheckBox;
class QPlainTextEdit;

namespace binpoint::ui {

class Table;

/// Finds where a serial log of the firmware parts from the simulator.
class ChipLogDialog : public Dialog {
    Q_OBJECT
public:
    ChipLogDialog(Workspace& workspace, QWidget* parent);

private:
    void check(std::function<std::string()> readLog);
    void showTimes(const std::shared_ptr<const Graph>& graph, const std::vector<LayerTime>& times);

    QPlainTextEdit* m_log;
    QCheckBox* m_ranSamples;
    QLabel* m_finding;
    QLabel* m_cause;
    Table* m_times;
    Job m_job;
};

} // namespace binpoint::ui
