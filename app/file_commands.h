#pragma once

#include "app/autosave.h"
#include "app/model_watcher.h"

class QSettings;

namespace binpoint::ui {

class Banner;

/// Opening, saving and closing, with the questions that they raise.
class FileCommands : public QObject {
    Q_OBJECT
public:
    /// `standing` is for offers that wait for an answer, which passing messages must not replace.
    FileCommands(Workspace& workspace, Document& document, Banner& passing, Banner& standing, QSettings& settings,
                 Path dataFolder, QWidget* window);

    /// A model or project, data for it, or both.
    void open(const std::vector<Path>& paths);
    void chooseAndOpen();
    void openExample();
    void chooseData();
    void chooseInputShapes();
    void reload();
    void save(const std::function<void()>& then = {});
    void saveAs(const std::function<void()>& then = {});
    /// Asks about unsaved work, and goes on unless the user cancels or saving fails.
    void leave(const std::function<void()>& then);

    std::vector<Path> recent() const;

signals:
    void recentChanged();

private:
    void takeDropped(const std::vector<Path>& data);
    void showDataDialog(const DataChoice& start);
    void greet(bool modelChanged);
    void offerReload();
    /// Offers the cut that lets a model run, or to tie what looks like its state.
    void offerPorts();
    void offerRecovery();
    void saveTo(const Path& path, const std::function<void()>& then);
    void remember(const Path& path);

    Workspace& m_workspace;
    Document& m_document;
    Banner& m_passing;
    Banner& m_standing;
    QSettings& m_settings;
    Path m_dataFolder;
    QWidget* m_window;
    Autosave m_autosave;
    ModelWatcher m_watcher;
};

} // namespace binpoint::ui
