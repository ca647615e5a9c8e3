#pragma once

#include "widgets/dialogs/dialog.h"

#include <QTimer>

namespace binpoint::ui {

class PathField;
class RecordingFields;
class SamplePicture;
struct DataPreview;

/// Chooses the calibration set, the test set and the preprocessing, and previews what the model will see.
class DataDialog : public Dialog {
    Q_OBJECT
public:
    DataDialog(Workspace& workspace, const DataChoice& start, QWidget* parent);

signals:
    void chosen(const binpoint::ui::DataChoice& choice);

private:
    /// Refuses fields that cannot be read.
    DataChoice choice() const;
    void preview();
    void showPreview(const DataPreview& preview);
    void checkFrontEnd();

    PathField* m_calibration;
    PathField* m_test;
    PathField* m_labels;
    PathField* m_classNames;
    RecordingFields* m_recording;
    QComboBox* m_rawType;
    QLineEdit* m_scale;
    QLineEdit* m_mean;
    QLineEdit* m_deviation;
    std::vector<SamplePicture*> m_pictures;
    QLabel* m_status;
    QPushButton* m_accept;
    std::shared_ptr<const Revision> m_revision;
    QTimer m_pause;
    Job m_job;
};

/// "0.485, 0.456, 0.406", "0,5" or "1/255". Refuses anything else under the field's name.
std::vector<double> parseNumbers(const QString& field, const QString& text);

} // namespace binpoint::ui
