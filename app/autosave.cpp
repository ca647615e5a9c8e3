#include "app/autosave.h"

#include "model/project/project_file.h"
#include "widgets/look/text.h"

#include <QDir>
#include <QLockFile>
#include <QSettings>
#include <QUuid>

namespace binpoint::ui {
namespace {

constexpr int pauseMilliseconds = 1000;
constexpr const char* projectName = "unsaved.binpoint";
constexpr const char* originName = "origin.ini";
constexpr const char* lockName = "lock";

/// However old a lock is, it holds for as long as its process lives.
bool take(QLockFile& lock)
{
    lock.setStaleLockTime(0);
    return lock.tryLock();
}

} // namespace

class Autosave::Folder {
public:
    explicit Folder(Path path) : m_path(std::move(path)), m_lock(pathText(m_path / lockName))
    {
        QDir().mkpath(pathText(m_path));
        take(m_lock);
    }

    ~Folder()
    {
        m_lock.unlock();
        QDir(pathText(m_path)).removeRecursively();
    }

    const Path& path() const { return m_path; }

private:
    Path m_path;
    QLockFile m_lock;
};

Autosave::Autosave(Document& document, Workspace& workspace, Path root)
    : m_document(document), m_root(std::move(root)), m_job(workspace.jobs())
{
    m_pause.setSingleShot(true);
    m_pause.setInterval(pauseMilliseconds);
    connect(&m_pause, &QTimer::timeout, this, &Autosave::write);
    connect(&document.history(), &QUndoStack::indexChanged, this, &Autosave::follow);
    connect(&document, &Document::stateChanged, this, &Autosave::follow);
    connect(&document, &Document::opened, this, [this](bool, const Path& file) {
        if (file.parent_path().parent_path() == m_root)
            m_folder = std::make_shared<Folder>(file.parent_path()); // the leftover is now this window's autosave
    });
    connect(&m_job, &Job::cancelled, this, &Autosave::follow);
    connect(&m_job, &Job::failed, this,
            [&workspace](const QString& message) { emit workspace.failed(tr("Autosave failed. %1").arg(message)); });
}

Autosave::~Autosave() = default;

void Autosave::follow()
{
    if (m_document.isModified()) {
        if (!m_pause.isActive())
            m_pause.start();
        return;
    }
    m_pause.stop();
    m_job.drop();
    m_folder.reset();
}

void Autosave::write()
{
    if (m_job.running()) // two writers would race for the same files
        return m_pause.start();
    if (!m_folder)
        m_folder = std::make_shared<Folder>(m_root / toPath(QUuid::createUuid().toString(QUuid::Id128)));
    m_job.start(
        tr("Autosaving"),
        [folder = m_folder, project = m_document.revision().project, original = m_document.path()](const Progress&) {
            QSettings origin(pathText(folder->path() / originName), QSettings::IniFormat);
            origin.setValue("project", pathText(original));
            origin.setValue("title", pathText((original.empty() ? project.modelPath : original).filename()));
            origin.sync();
            saveProject(project, folder->path() / projectName);
            return true;
        },
        [](bool) {});
}

std::optional<Autosave::Leftover> Autosave::findLeftover() const
{
    for (const QFileInfo& entry : QDir(pathText(m_root)).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time)) {
        const Path folder = m_root / toPath(entry.fileName());
        QLockFile lock(pathText(folder / lockName));
        if (!QFile::exists(pathText(folder / projectName)) || !take(lock))
            continue;
        const QSettings origin(pathText(folder / originName), QSettings::IniFormat);
        return Leftover{folder / projectName, toPath(origin.value("project").toString()),
                        origin.value("title").toString()};
    }
    return std::nullopt;
}

void Autosave::discard(const Leftover& leftover)
{
    QDir(pathText(leftover.project.parent_path())).removeRecursively();
}

} // namespace binpoint::ui
