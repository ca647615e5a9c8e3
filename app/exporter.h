#pragma once

#include "app/document.h"

class QSettings;

namespace binpoint::ui {

class Banner;

/// Writes what the window can write: the export, the report and the outputs.
class Exporter : public QObject {
    Q_OBJECT
public:
    Exporter(Workspace& workspace, Document& document, Banner& banner, QSettings& settings, QWidget* window);

    /// With the project's settings, once any calibration has ended. If the format needs another profile, it first shows
    /// what that costs and asks.
    void exportNow();
    void showOptions();
    void chooseBoardFile();
    void saveReport();
    void saveOutputs();

private:
    /// Unless it may replace them, it asks about files that are not this model's own export.
    void write(bool mayReplace);
    void askToReplace(const std::vector<Path>& strangers);
    void announce(const std::shared_ptr<const Revision>& revision, const std::vector<Path>& paths);
    void offerNetworkAlone();
    void offerSwitch(Profile profile);
    Path suggestion(const char* ending) const;

    Workspace& m_workspace;
    Document& m_document;
    Banner& m_banner;
    QSettings& m_settings;
    QWidget* m_window;
    Job m_job;
};

} // namespace binpoint::ui
