#include "app/document.h"

#include "app/revisions.h"
#include "model/project/project_file.h"
#include "model/project/request.h"
#include "widgets/look/text.h"

namespace binpoint::ui {
namespace {

class Edit : public QUndoCommand {
public:
    Edit(const QString& title, Workspace& workspace, Revision after)
        : QUndoCommand(title), m_workspace(workspace), m_before(workspace.revision()),
          m_after(std::make_shared<const Revision>(std::move(after)))
    {
    }

    void undo() override { m_workspace.setRevision(m_before); }
    void redo() override { m_workspace.setRevision(m_after); }

private:
    Workspace& m_workspace;
    std::shared_ptr<const Revision> m_before;
    std::shared_ptr<const Revision> m_after;
};

} // namespace

Document::Document(Workspace& workspace) : m_workspace(workspace), m_job(workspace.jobs())
{
    connect(&m_history, &QUndoStack::cleanChanged, this, &Document::stateChanged);
    connect(&workspace, &Workspace::choicesEdited, this, &Document::changeChoices);
    connect(&workspace, &Workspace::projectEdited, this, [this](const QString& title, const Project& project) {
        Revision next = revision();
        next.project = project;
        push(title, std::move(next));
    });
    connect(&workspace, &Workspace::importOptionsEdited, this, &Document::reload);
    connect(&workspace, &Workspace::planWanted, this, [this](const NamedPlan& plan) {
        whenFree([this, plan] {
            work(tr("Applying %1").arg(toQt(plan.name)), tr("applying a plan"),
                 [plan](const Revision& from, const Progress& progress) { return withPlan(from, plan, progress); });
        });
    });
    connect(&m_job, &Job::cancelled, this, &Document::giveUp);
    connect(&m_job, &Job::failed, this, [this](const QString& message) {
        if (m_dataBeingRead)
            emit dataRefused(message, *m_dataBeingRead);
        else
            emit m_workspace.failed(message);
        giveUp();
    });
}

void Document::open(const Path& path)
{
    const Path absolute = absolutePath(path);
    read(absolute, isProjectFile(absolute) ? absolute : Path(), false);
}

void Document::recover(const Path& autosave, const Path& original)
{
    read(autosave, original, true);
}

void Document::read(const Path& file, const Path& savePath, bool unsaved)
{
    m_waiting.clear();
    m_dataBeingRead.reset();
    m_job.start(
        tr("Opening %1").arg(pathText(file.filename())),
        [file](const Progress& progress) { return openRevision(file, progress); },
        [=, this](Opened result) {
            m_workspace.setProjectFile(savePath);
            m_interfaceInUse = result.revision.isCalibrated();
            m_history.clear();
            m_workspace.reset(std::make_shared<const Revision>(std::move(result.revision)));
            if (unsaved || result.worthSaving)
                m_history.resetClean();
            emit stateChanged();
            emit opened(result.modelChanged, file);
            goOn();
        });
}

void Document::close()
{
    m_job.drop();
    giveUp();
    m_workspace.setProjectFile({});
    m_history.clear();
    m_workspace.reset(std::make_shared<const Revision>());
    emit stateChanged();
}

bool Document::save(const Path& path)
{
    if (!m_workspace.attempt([&] { saveProject(revision().project, path, m_workspace.guardMaker()()); }))
        return false;
    m_workspace.setProjectFile(path);
    keepInterface();
    m_history.setClean();
    emit stateChanged();
    return true;
}

void Document::changeData(std::function<DataChoice(const Revision&)> choose)
{
    whenFree([this, choose = std::move(choose)] {
        const DataChoice data = m_dataBeingRead.emplace(choose(revision()));
        work(tr("Calibrating"), tr("data change"),
             [data](const Revision& from, const Progress& progress) { return withData(from, data, progress); });
    });
}

void Document::changeSettings(const std::function<void(Settings&)>& change)
{
    const auto changed = [change](Choices choices) {
        change(choices.settings);
        return choices;
    };
    whenFree([this, changed] {
        Request request(revision().project);
        request.choices = changed(startingPoint().project.choices);
        if (request.choices.settings == revision().project.choices.settings)
            return;
        if (!needsCalibration(revision().project, request))
            return changeChoices(tr("settings change"), request.choices);
        work(tr("Calibrating"), tr("settings change"), [changed](const Revision& from, const Progress& progress) {
            return withChoices(from, changed(from.project.choices), progress);
        });
    });
}

void Document::reload(const std::function<void(ImportOptions&)>& change)
{
    whenFree([=, this] {
        work(tr("Reloading the model"), tr("reload"), [change](const Revision& from, const Progress& progress) {
            ImportOptions options = from.project.importOptions;
            change(options);
            return reloaded(from, options, progress);
        });
    });
}

void Document::keepInterface()
{
    m_interfaceInUse = m_interfaceInUse || revision().isCalibrated();
}

Revision Document::startingPoint() const
{
    Revision start = revision();
    if (!m_interfaceInUse)
        start.project.choices.interface.clear();
    return start;
}

void Document::changeChoices(const QString& title, const Choices& choices)
{
    Request request(revision().project);
    request.choices = choices;
    if (needsCalibration(revision().project, request))
        changeSettings([wanted = choices.settings](Settings& settings) { settings = wanted; });
    else if (choices != revision().project.choices)
        m_workspace.attempt([&] { push(title, withChoices(revision(), choices, {})); });
}

void Document::push(const QString& title, Revision revision)
{
    m_history.push(new Edit(title, m_workspace, std::move(revision)));
}

void Document::whenFree(std::function<void()> action)
{
    m_waiting.push_back(std::move(action));
    goOn();
}

void Document::work(const QString& status, const QString& title, const SlowEdit& edit)
{
    const auto from = m_workspace.revision();
    m_job.start(
        status, [start = startingPoint(), edit](const Progress& progress) { return edit(start, progress); },
        [=, this](Revision result) {
            if (from != m_workspace.revision()) // edited or undone meanwhile, and that must not be lost
                return work(status, title, edit);
            m_dataBeingRead.reset();
            push(title, std::move(result));
            goOn();
        });
}

void Document::goOn()
{
    while (!isBusy() && !m_waiting.empty()) {
        const std::function<void()> edit = std::move(m_waiting.front());
        m_waiting.pop_front();
        edit();
    }
    if (!isBusy())
        emit settled();
}

void Document::giveUp()
{
    m_waiting.clear();
    m_dataBeingRead.reset();
    emit settled();
}

} // namespace binpoint::ui
