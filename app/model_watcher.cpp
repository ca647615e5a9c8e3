#include "app/model_watcher.h"

#include "widgets/look/text.h"

#include <QDateTime>
#include <QFileInfo>

namespace binpoint::ui {
namespace {

constexpr int quietMilliseconds = 400;

} // namespace

ModelWatcher::ModelWatcher(Workspace& workspace) : m_workspace(workspace)
{
    m_pause.setSingleShot(true);
    m_pause.setInterval(quietMilliseconds);
    connect(&m_pause, &QTimer::timeout, this, &ModelWatcher::check);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_pause, qOverload<>(&QTimer::start));
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, &m_pause, qOverload<>(&QTimer::start));
    connect(&workspace, &Workspace::changed, this, [this] {
        if (std::exchange(m_model, m_workspace.revision()->model) == m_workspace.revision()->model)
            return;
        m_stamp = stamp();
        watch();
    });
}

void ModelWatcher::watch()
{
    if (const QStringList watched = m_watcher.files() + m_watcher.directories(); !watched.isEmpty())
        m_watcher.removePaths(watched);
    // The folder too, since a file that is replaced rather than rewritten drops out of the watch.
    for (const Path& file : m_model ? m_model->files : std::vector<Path>())
        m_watcher.addPaths({pathText(file), pathText(file.parent_path())});
}

QString ModelWatcher::stamp() const
{
    QString text;
    for (const Path& file : m_model ? m_model->files : std::vector<Path>()) {
        const QFileInfo info(pathText(file));
        if (!info.exists())
            return {};
        text += QString("%1@%2 ").arg(info.size()).arg(info.lastModified().toMSecsSinceEpoch());
    }
    return text;
}

void ModelWatcher::check()
{
    watch();
    if (const QString now = stamp(); !now.isEmpty() && std::exchange(m_stamp, now) != now)
        emit modelChanged();
}

} // namespace binpoint::ui
