#pragma once

#include "widgets/state/workspace.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace binpoint::ui {

/// Notices when the open model's files change on disk.
class ModelWatcher : public QObject {
    Q_OBJECT
public:
    explicit ModelWatcher(Workspace& workspace);

signals:
    void modelChanged();

private:
    void watch();
    void check();
    /// The files' sizes and times; empty while one is missing, as it may be in the middle of a save.
    QString stamp() const;

    Workspace& m_workspace;
    std::shared_ptr<const Model> m_model;
    QFileSystemWatcher m_watcher;
    QTimer m_pause;
    QString m_stamp;
};

} // namespace binpoint::ui
