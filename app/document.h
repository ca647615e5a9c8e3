#pragma once

#include "widgets/state/workspace.h"

#include <QUndoStack>

#include <deque>

namespace binpoint::ui {

/// The open project and its history. Every edit becomes a revision, which the workspace then shows.
class Document : public QObject {
    Q_OBJECT
public:
    explicit Document(Workspace& workspace);

    QUndoStack& history() { return m_history; }
    const Revision& revision() const { return *m_workspace.revision(); }
    /// Empty until it is first saved.
    const Path& path() const { return m_workspace.projectFile(); }
    bool isModified() const { return !m_history.isClean(); }
    /// Whether an edit is still being worked out.
    bool isBusy() const { return m_job.running(); }

    /// What is open stays until the new model or project has been read, and for good if that fails.
    void open(const Path& path);
    /// Opens an autosave as unsaved work on the project at `original`, which may be empty.
    void recover(const Path& autosave, const Path& original);
    void close();
    /// Returns whether it succeeded.
    bool save(const Path& path);

    /// From now on firmware may rely on the input and output formats, so planning anew keeps them. Saving does this
    /// too.
    void keepInterface();

    /// These wait for the slow edits before them, so that none is lost. Cancelling drops all that are waiting.
    void changeData(std::function<DataChoice(const Revision&)> choose);
    void changeSettings(const std::function<void(Settings&)>& change);
    void reload(const std::function<void(ImportOptions&)>& change);
    void whenFree(std::function<void()> action);

signals:
    void opened(bool modelChanged, const binpoint::Path& file);
    /// The path or the need to save has changed.
    void stateChanged();
    /// Nothing is being worked out any more, for whatever reason.
    void settled();
    void dataRefused(const QString& message, const binpoint::ui::DataChoice& choice);

private:
    using SlowEdit = std::function<Revision(const Revision&, const Progress&)>;

    void read(const Path& file, const Path& savePath, bool unsaved);
    Revision startingPoint() const;
    void changeChoices(const QString& title, const Choices& choices);
    void push(const QString& title, Revision revision);
    void work(const QString& status, const QString& title, const SlowEdit& edit);
    void goOn();
    void giveUp();

    Workspace& m_workspace;
    QUndoStack m_history;
    bool m_interfaceInUse = false;
    Job m_job;
    std::deque<std::function<void()>> m_waiting;
    std::optional<DataChoice> m_dataBeingRead;
};

} // namespace binpoint::ui
