#pragma once

#include "widgets/parts/controls.h"
#include "widgets/state/revision.h"

class QFormLayout;
class QPlainTextEdit;
class QSpinBox;

namespace binpoint::ui {

/// The Data dialog's rows for sound and logs: the front end, the hops and the columns.
class RecordingFields : public QObject {
    Q_OBJECT
public:
    RecordingFields(const DataChoice& start, QFormLayout& form, QWidget* parent);

    /// Shows the rows that such data has a use for.
    void suit(const std::vector<Path>& paths);
    /// Refuses a description that cannot be read.
    void writeTo(DataChoice& choice) const;
    void setDescription(const std::string& description);

signals:
    void changed();
    void checkWanted();

private:
    void startFromLibrary();

    QFormLayout& m_form;
    QComboBox* m_library;
    QPushButton* m_check;
    QPlainTextEdit* m_description;
    QSpinBox* m_hop;
    QSpinBox* m_testHop;
    QLineEdit* m_columns;
    QLineEdit* m_targets;
    QLayout* m_libraryRow;
    QLayout* m_hopRow;
    QLayout* m_columnRow;
    Path m_firstSound;
};

} // namespace binpoint::ui
