#include "app/exporter.h"

#include "app/export_record.h"
#include "app/revisions.h"
#include "codegen/report/report.h"
#include "model/base/units.h"
#include "model/data/output_file.h"
#include "model/sim/run.h"
#include "widgets/dialogs/export_dialog.h"
#include "widgets/look/text.h"
#include "widgets/parts/banner.h"
#include "widgets/parts/file_choosers.h"

#include <QDesktopServices>
#include <QSettings>
#include <QUrl>

namespace binpoint::ui {
namespace {

QString costText(const Assessment& before, const Assessment& after)
{
    QString text =
        QObject::tr("SQNR goes from %1 to %2").arg(sqnrText(before.fidelity.least()), sqnrText(after.fidelity.least()));
    if (before.agreementTitle())
        text += QObject::tr(", and agreement from %1 to %2")
                    .arg(toQt(percentText(before.agreementPct)), toQt(percentText(after.agreementPct)));
    const Measure& measure = before.measure;
    if (!before.measureText().empty())
        text += toQt(fmt::format(". {} goes from {} to {}", measure.title(), measure.text(measure.inFixed),
                                 measure.text(after.measure.inFixed)));
    return text + '.';
}

bool lacksFrontEnd(const Revision& revision)
{
    return revision.graph() && !writesC(ExportSettings::of(revision.project).options.format) &&
           std::ranges::any_of(revision.graph()->nodes, &Node::is<op::Spectrum>);
}

constexpr const char* exportsKey = "exports";

struct Written {
    std::vector<Path> paths;
    std::vector<Path> strangers; ///< if there are any, nothing was written
    ExportRecord record;
};

Written exportRevision(const Revision& revision, const OutputGuard& guard, ExportRecord record, bool mayReplace)
{
    const ExportSettings settings = ExportSettings::of(revision.project);
    const std::vector<OutputFile> files = exportFiles(exportedProgram(revision), settings.options);
    Written result{.record = std::move(record)};
    for (const OutputFile& file : files)
        guard.check(result.paths.emplace_back(settings.folder / file.path));
    if (!mayReplace)
        result.strangers = result.record.strangers(revision.project, files);
    if (result.strangers.empty()) {
        guard.write(settings.folder, files);
        result.record.add(revision.project, files);
    }
    return result;
}

/// The first in full, and a few more by name.
QString fileList(const std::vector<Path>& paths)
{
    QString text = pathText(paths.front());
    for (std::size_t i = 1; i < std::min<std::size_t>(paths.size(), 3); ++i)
        text += ", " + pathText(paths[i].filename());
    return paths.size() > 3 ? text + QObject::tr(" and more") : text;
}

} // namespace

Exporter::Exporter(Workspace& workspace, Document& document, Banner& banner, QSettings& settings, QWidget* window)
    : m_workspace(workspace), m_document(document), m_banner(banner), m_settings(settings), m_window(window),
      m_job(workspace.jobs())
{
    connect(&m_job, &Job::failed, this, [this](const QString& message) {
        m_banner.announce(Banner::Kind::Error, message, {{tr("Export options…"), [this] { showOptions(); }}});
    });
}

void Exporter::exportNow()
{
    m_document.whenFree([this] {
        if (lacksFrontEnd(m_document.revision()))
            offerNetworkAlone();
        else if (const std::optional<Profile> profile = missingProfile(m_document.revision()))
            offerSwitch(*profile);
        else if (m_document.revision().graph())
            write(false);
    });
}

void Exporter::showOptions()
{
    auto* dialog = new ExportDialog(m_workspace, m_window);
    connect(dialog, &ExportDialog::exportWanted, this, &Exporter::exportNow);
    dialog->open();
}

void Exporter::chooseBoardFile()
{
    chooseFile(m_window, tr("Open a board"), m_document.revision().project.modelPath.parent_path(),
               tr("Board (*.json)"), [this](const Path& path) {
                   m_workspace.attempt([&] {
                       ExportSettings settings = ExportSettings::of(m_document.revision().project);
                       settings.setBoard(readBoard(path));
                       m_workspace.editExportSettings(settings);
                   });
               });
}

void Exporter::write(bool mayReplace)
{
    const auto revision = m_workspace.revision();
    m_job.start(
        tr("Exporting"),
        [revision, mayReplace, makeGuard = m_workspace.guardMaker(),
         record = ExportRecord(m_settings.value(exportsKey).toStringList())](const Progress&) {
            return exportRevision(*revision, makeGuard(), record, mayReplace);
        },
        [this, revision](const Written& written) {
            if (!written.strangers.empty())
                return askToReplace(written.strangers);
            m_settings.setValue(exportsKey, written.record.stamps());
            m_document.keepInterface();
            announce(revision, written.paths);
        });
}

void Exporter::askToReplace(const std::vector<Path>& strangers)
{
    m_banner.announce(
        Banner::Kind::Warning,
        tr("Nothing was written yet. This would replace %1, which is not this model's last export in this format.")
            .arg(fileList(strangers)),
        {{tr("Replace"), [this] { write(true); }}, {tr("Export options…"), [this] { showOptions(); }}});
}

void Exporter::announce(const std::shared_ptr<const Revision>& revision, const std::vector<Path>& paths)
{
    QString text = tr("Wrote %1.").arg(fileList(paths));
    if (!revision->isCalibrated())
        text += tr(" It computes in float, since there is no data to calibrate on yet.");
    const Verdict* verdict = revision == m_workspace.revision() ? m_workspace.figures()->verdict.get() : nullptr;
    const bool isPoor = verdict && verdict->grade() != Grade::Good && !exportsFloat(*revision);
    if (isPoor)
        text += tr(" The plan is %1: Problems says why.").arg(toQt(gradeNames[verdict->grade()]));
    const QUrl folder = QUrl::fromLocalFile(pathText(ExportSettings::of(revision->project).folder));
    m_banner.announce(isPoor ? Banner::Kind::Warning : Banner::Kind::Success, text,
                      {{tr("Show the folder"), [folder] { QDesktopServices::openUrl(folder); }},
                       {tr("Export options…"), [this] { showOptions(); }}});
}

void Exporter::offerNetworkAlone()
{
    const auto accept = [this] {
        m_document.reload([](ImportOptions& options) { options.networkAlone = true; });
        exportNow();
    };
    m_banner.announce(
        Banner::Kind::Warning,
        tr("Only the C export has a front end. With the network alone, the firmware must compute its features."),
        {{tr("Export the network alone"), accept}, {tr("Export options…"), [this] { showOptions(); }}});
}

void Exporter::offerSwitch(Profile profile)
{
    const auto revision = m_workspace.revision();
    const QString name = toQt(profileNames[profile]);
    m_job.start(
        tr("Trying the %1 profile").arg(name),
        [revision, profile](const Progress& progress) {
            Choices choices = revision->project.choices;
            choices.settings.profile = profile;
            const Revision trial = withChoices(*revision, choices, progress.part(0, 0.6));
            refuseIfErrors(fmt::format("even the {} profile would not allow this export", profileNames[profile]),
                           exportProblems(fixedProgram(trial.project), ExportSettings::of(trial.project).options));
            if (!trial.inputs)
                return QString();
            const Assessment before =
                outcomeOf(revision->project, revision->inputs, progress.part(0.6, 0.8)).assessment;
            return costText(before, outcomeOf(trial.project, trial.inputs, progress.part(0.8, 1)).assessment);
        },
        [=, this](const QString& cost) {
            const QString format =
                formatTitles()[static_cast<int>(ExportSettings::of(revision->project).options.format)];
            const auto accept = [=, this] {
                m_document.changeSettings([profile](Settings& settings) { settings.profile = profile; });
                exportNow();
            };
            m_banner.announce(Banner::Kind::Warning,
                              tr("%1 needs the %2 profile. %3 %4")
                                  .arg(format, name, cost, profile == Profile::Tflite ? tfliteCaveat() : QString()),
                              {{tr("Switch and export"), accept}});
        });
}

Path Exporter::suggestion(const char* ending) const
{
    return Path(m_document.revision().project.modelPath).replace_extension() += ending;
}

void Exporter::saveReport()
{
    chooseSavePath(m_window, tr("Save the report"), suggestion("-report.html"), tr("HTML page (*.html)"),
                   [this](const Path& path) {
                       m_workspace.saveFile(path, [revision = m_workspace.revision(),
                                                   file = m_workspace.projectFile()](const Progress& progress) {
                           const Project& project = revision->project;
                           const Outcome outcome =
                               outcomeOf(revision->project, revision->inputs, progress.part(0, 0.2));
                           const Verdict verdict = verdictOn(*revision, outcome, progress.part(0.2, 0.3));
                           const Diagnosis diagnosis = diagnose(*project.calibration, project.choices, project.plan,
                                                                revision->tuningSamples(), progress.part(0.3, 1));
                           return htmlReport({project, file, *revision->inputs,
                                              revision->testSamples ? project.testData : project.calibrationData,
                                              outcome, verdict, &diagnosis, ExportSettings::of(project).options});
                       });
                   });
}

void Exporter::saveOutputs()
{
    chooseSavePath(m_window, tr("Save the outputs"), suggestion("-outputs.npz"),
                   tr("NumPy archive (*.npz);;NumPy array (*.npy);;CSV table (*.csv)"), [this](const Path& path) {
                       m_workspace.saveFile(path, [path, revision = m_workspace.revision()](const Progress& progress) {
                           return outputFileBytes(path, *revision->graph(),
                                                  run(exportedProgram(*revision), *revision->inputs, progress));
                       });
                   });
}

} // namespace binpoint::ui
