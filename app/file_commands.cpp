#include "app/file_commands.h"

#include "app/dropped_files.h"
#include "app/example.h"
#include "widgets/dialogs/data_dialog.h"
#include "widgets/dialogs/input_shape_dialog.h"
#include "widgets/look/text.h"
#include "widgets/parts/banner.h"
#include "widgets/parts/file_choosers.h"

#include <QFile>
#include <QMessageBox>
#include <QSettings>

namespace binpoint::ui {
namespace {

constexpr int mostRecent = 10;
constexpr const char* recentKey = "recent";

} // namespace

FileCommands::FileCommands(Workspace& workspace, Document& document, Banner& passing, Banner& standing,
                           QSettings& settings, Path dataFolder, QWidget* window)
    : m_workspace(workspace), m_document(document), m_passing(passing), m_standing(standing), m_settings(settings),
      m_dataFolder(std::move(dataFolder)), m_window(window), m_autosave(document, workspace, m_dataFolder / "autosave"),
      m_watcher(workspace)
{
    connect(&document, &Document::opened, this, &FileCommands::greet);
    connect(&document, &Document::dataRefused, this, [this](const QString& message, const DataChoice& choice) {
        std::vector<Banner::Offer> offers;
        if (m_document.revision().graph())
            offers.push_back({tr("Data…"), [this, choice] { showDataDialog(choice); }});
        m_passing.announce(Banner::Kind::Error, message, offers);
    });
    connect(&workspace, &Workspace::dataWanted, this, &FileCommands::chooseData);
    connect(&m_watcher, &ModelWatcher::modelChanged, this, &FileCommands::offerReload);
    offerRecovery();
}

void FileCommands::open(const std::vector<Path>& paths)
{
    std::vector<Path> data;
    std::vector<Path> models;
    for (const Path& path : paths)
        (isDataPath(path) ? data : models).push_back(absolutePath(path));
    const auto addData = [this, data] {
        if (!data.empty())
            m_document.whenFree([this, data] { m_workspace.attempt([&] { takeDropped(data); }); });
    };

    m_passing.hide();
    if (!models.empty())
        leave([=, this] {
            m_document.open(models.front());
            addData();
        });
    else if (m_document.revision().isOpen() || m_document.isBusy())
        addData();
    else if (!data.empty())
        m_passing.announce(
            Banner::Kind::Notice,
            tr("%1 looks like data. Open the model first, then drop its data.").arg(pathText(data.front().filename())));
}

void FileCommands::takeDropped(const std::vector<Path>& data)
{
    const DataChoice choice = withDroppedData(m_document.revision(), data);
    if (raisesQuestions(m_document.revision(), data))
        showDataDialog(choice);
    else
        m_document.changeData([choice](const Revision&) { return choice; });
}

void FileCommands::chooseAndOpen()
{
    chooseFile(m_window, tr("Open a model or a project"), recent().empty() ? Path() : recent().front().parent_path(),
               tr("Models and projects (*.onnx *.keras *.h5 *.hdf5 *.tflite *.binpoint);;All files (*)"),
               [this](const Path& path) { open({path}); });
}

void FileCommands::openExample()
{
    leave([this] {
        m_workspace.attempt([this] {
            const Example example = unpackExample(m_dataFolder / "example");
            m_document.open(example.model);
            m_document.changeData([example](const Revision&) { return example.data; });
            m_document.whenFree([this] { m_document.history().clear(); }); // nothing of the user's to save yet
        });
    });
}

void FileCommands::greet(bool modelChanged)
{
    const Revision& revision = m_document.revision();
    remember(m_document.path().empty() ? revision.project.modelPath : m_document.path());
    m_passing.hide();
    m_standing.hide();
    if (modelChanged)
        offerReload();
    else
        offerRecovery();
    if (!revision.graph() && revision.model && !revision.model->freeInputs.empty())
        chooseInputShapes();
    else
        offerPorts();
}

void FileCommands::offerPorts()
{
    const Revision& revision = m_document.revision();
    if (!revision.model || revision.calibrationSamples)
        return;
    if (const std::vector<std::string>& cut = revision.model->suggestedCut; !cut.empty())
        m_passing.announce(Banner::Kind::Notice,
                           tr("The model's last layers are not supported, but those before them are."),
                           {{tr("Cut before them"), [this, cut] {
                                 m_document.reload([cut](ImportOptions& options) { options.outputs = cut; });
                             }}});
    else if (const StatePairs& pairs = revision.model->likelyStates; !pairs.empty())
        m_passing.announce(Banner::Kind::Notice, tr("This model seems to hand state from one call to the next."),
                           {{tr("Keep the state inside"), [this, pairs] {
                                 m_document.reload([pairs](ImportOptions& options) {
                                     options.states.insert(pairs.begin(), pairs.end());
                                 });
                             }}});
}

void FileCommands::chooseData()
{
    showDataDialog(DataChoice::of(m_document.revision().project));
}

void FileCommands::showDataDialog(const DataChoice& start)
{
    auto* dialog = new DataDialog(m_workspace, start, m_window);
    connect(dialog, &DataDialog::chosen, this, [this](const DataChoice& choice) {
        m_passing.hide();
        m_document.changeData([choice](const Revision&) { return choice; });
    });
    dialog->open();
}

void FileCommands::chooseInputShapes()
{
    auto* dialog = new InputShapeDialog(m_workspace, m_window);
    connect(dialog, &InputShapeDialog::chosen, this, [this](const InputShapes& shapes) {
        m_document.reload([shapes](ImportOptions& options) { options.inputShapes = shapes; });
        m_document.whenFree([this] { offerPorts(); });
    });
    connect(dialog, &QDialog::rejected, this, [this] {
        if (!m_document.revision().graph())
            m_passing.announce(Banner::Kind::Notice, tr("The model cannot run until its input shapes are fixed."),
                               {{tr("Input shapes…"), [this] { chooseInputShapes(); }}});
    });
    dialog->open();
}

void FileCommands::reload()
{
    m_standing.hide();
    m_document.reload([](ImportOptions&) {});
}

void FileCommands::offerReload()
{
    m_standing.announce(Banner::Kind::Notice,
                        tr("%1 has changed on disk. Reloading keeps your settings and pinned formats.")
                            .arg(pathText(m_document.revision().project.modelPath.filename())),
                        {{tr("Reload"), [this] { reload(); }}});
}

void FileCommands::offerRecovery()
{
    const std::optional<Autosave::Leftover> leftover = m_autosave.findLeftover();
    if (!leftover)
        return;
    m_standing.announce(
        Banner::Kind::Warning, tr("Binpoint ended with unsaved work on %1.").arg(leftover->title),
        {{tr("Recover"),
          [=, this] { leave([=, this] { m_document.recover(leftover->project, leftover->original); }); }},
         {tr("Discard"), [=, this] {
              Autosave::discard(*leftover);
              offerRecovery();
          }}});
}

void FileCommands::save(const std::function<void()>& then)
{
    m_document.path().empty() ? saveAs(then) : saveTo(m_document.path(), then);
}

void FileCommands::saveAs(const std::function<void()>& then)
{
    constexpr const char* ending = ".binpoint";
    const Path suggestion = m_document.path().empty()
                                ? Path(m_document.revision().project.modelPath).replace_extension(ending)
                                : m_document.path();
    chooseSavePath(m_window, tr("Save the project"), suggestion, tr("Binpoint project (*.binpoint)"),
                   [=, this](Path path) { saveTo(path.extension() == ending ? path : path += ending, then); });
}

void FileCommands::saveTo(const Path& path, const std::function<void()>& then)
{
    if (!m_document.save(path))
        return;
    remember(path);
    if (then)
        then();
}

void FileCommands::leave(const std::function<void()>& then)
{
    if (!m_document.isModified())
        return then();
    auto* question = new QMessageBox(QMessageBox::NoIcon, tr("Unsaved work"),
                                     tr("Save this project first? Its changes will be lost otherwise."),
                                     QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, m_window);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setDefaultButton(QMessageBox::Save);
    setStyleProperty(question->defaultButton(), "primary", true);
    connect(
        question, &QDialog::finished, this,
        [this, then](int answer) {
            if (answer == QMessageBox::Save)
                save(then);
            else if (answer == QMessageBox::Discard)
                then();
        },
        Qt::QueuedConnection);
    question->open();
}

std::vector<Path> FileCommands::recent() const
{
    std::vector<Path> paths;
    for (const QString& path : m_settings.value(recentKey).toStringList())
        if (QFile::exists(path))
            paths.push_back(toPath(path));
    return paths;
}

void FileCommands::remember(const Path& path)
{
    QStringList paths = m_settings.value(recentKey).toStringList();
    paths.removeAll(pathText(path));
    paths.prepend(pathText(path));
    m_settings.setValue(recentKey, paths.mid(0, mostRecent));
    emit recentChanged();
}

} // namespace binpoint::ui
