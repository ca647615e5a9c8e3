#pragma once

#include "widgets/dialogs/dialog.h"
#include "widgets/dialogs/setting_control.h"

namespace binpoint::ui {

/// The export's format and options. Accepting it stores them, and asks for the export.
class ExportDialog : public Dialog {
    Q_OBJECT
public:
    ExportDialog(Workspace& workspace, QWidget* parent);

signals:
    void exportWanted();

private:
    QFormLayout* makeFields();
    bool isAvailable(const SettingRow& setting, const ExportSettings& settings) const;
    ExportSettings settings() const;
    void review();

    std::vector<SettingControl> m_controls;
    QLabel* m_review;
    Job m_job;
};

/// In the order of the enums.
QStringList formatTitles();
QStringList targetTitles();

} // namespace binpoint::ui
