#pragma once

#include "widgets/dialogs/dialog.h"

namespace binpoint::ui {

class PathField;

/// Holds a front end against features that the user computed for a clip.
class FeatureCheckDialog : public Dialog {
    Q_OBJECT
public:
    FeatureCheckDialog(Workspace& workspace, std::string description, QWidget* parent);

signals:
    void mended(const std::string& description);

private:
    void check();

    std::string m_description;
    std::string m_mended;
    PathField* m_clip;
    PathField* m_features;
    QLabel* m_finding;
    QPushButton* m_take;
    Job m_job;
};

} // namespace binpoint::ui
