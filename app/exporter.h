#pragma once

#include "app/document.h"

namespace binpoint::ui {

class Banner;

/// Writes what the window can write: the export, the report and the outputs.
class Exporter : public QObject {
    Q_OBJECT
public:
    Exporter(Workspace& workspace, Document& document, Banner& banner, QWidget* window);

    /// With the project's settings, once any calibration has ended. If the format needs another profile, it first shows
    /// what that costs and asks.
    void exportNow();
    void showOptions();
    void saveReport();
    void saveOutputs();

private:
    void write();
    void offerSwitch(Profile profile);
    Path suggestion(const char* ending) const;

    Workspace& m_workspace;
    Document& m_document;
    Banner& m_banner;
    QWidget* m_window;
    Job m_job;
};

} // namespace binpoint::ui
