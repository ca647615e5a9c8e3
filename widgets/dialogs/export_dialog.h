#pragma once

#include "widgets/dialogs/dialog.h"

class QCheckBox;

namespace binpoint::ui {

class PathField;

/// The export's format and options. Accepting it stores them, and asks for the export.
class ExportDialog : public Dialog {
    Q_OBJECT
public:
    ExportDialog(Workspace& workspace, QWidget* parent);

signals:
    void exportWanted();

private:
    ExportSettings settings() const;
    void review();

    QComboBox* m_format;
    QComboBox* m_target;
    Segments* m_numbers;
    Segments* m_optimize;
    Segments* m_layout;
    QCheckBox* m_split;
    QCheckBox* m_external;
    QLineEdit* m_name;
    PathField* m_folder;
    QLabel* m_review;
    Job m_job;
};

/// In the order of the enums.
QStringList formatTitles();
QStringList targetTitles();

} // namespace binpoint::ui
