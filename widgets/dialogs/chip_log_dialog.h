#pragma once

#include "widgets/dialogs/dialog.h"

class QCheckBox;
class QPlainTextEdit;

namespace binpoint::ui {

/// Finds where a serial log of the firmware parts from the simulator.
class ChipLogDialog : public Dialog {
    Q_OBJECT
public:
    ChipLogDialog(Workspace& workspace, QWidget* parent);

private:
    void check(std::function<std::string()> readLog);

    QPlainTextEdit* m_log;
    QCheckBox* m_ranSamples;
    QLabel* m_finding;
    QLabel* m_cause;
    Job m_job;
};

} // namespace binpoint::ui
