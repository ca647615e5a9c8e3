#include "model/project/project_file.h"

#include "model/base/audience.h"
#include "model/base/context.h"
#include "model/base/limits.h"
#include "model/calibrate/calibrate.h"
#include "model/front_end/features.h"
#include "model/project/project_json.h"
#include "model/side_file/side_file.h"

#include <QCryptographicHash>
#include <fmt/ranges.h>

namespace binpoint {
namespace {

using Severity = Problem::Severity;

std::string sha256(std::string_view bytes)
{
    return QCryptographicHash::hash(QByteArrayView(bytes), QCryptographicHash::Sha256).toHex().toStdString();
}

/// Empty for a plan that gives no integers, which must still be saved: it holds the user's work.
std::string planHashText(const Project& project)
{
    try {
        return fmt::format("{:08x}", planHash(fixedProgram(project)));
    } catch (const Error&) {
        return {};
    }
}

Path folderOf(const Path& path)
{
    return realPath(std::filesystem::absolute(path).parent_path());
}

/// Where the project lives. A link into a store of files without names (git-annex, DVC) is the project's place itself.
Path homeOf(const Path& path)
{
    std::error_code absent;
    const Path real = realPath(path);
    return std::filesystem::is_symlink(path, absent) && isProjectFile(real) ? real : path;
}

Path sideFileBeside(const Path& path)
{
    return Path(path) += ".calib";
}

bool holds(const Path& sideFile, const std::string& hash)
{
    std::error_code absent;
    return std::filesystem::is_regular_file(sideFile, absent) &&
           sha256(readFile(sideFile, 2 * limits::modelBytes)) == hash;
}

/// Version 0.1.0 saved through a link as if the link were the project, with the side file and the paths to match.
Path homeWhenSaved(const Path& path, std::string_view text)
{
    Path home = homeOf(path);
    if (home == path)
        return home;
    const std::string hash = parseProjectJson(text, {}).sideFileHash;
    return holds(sideFileBeside(path), hash) && !holds(sideFileBeside(home), hash) ? path : home;
}

/// One spelling for each project's side file, which itself may be a link.
Path sideFilePlace(const Path& project)
{
    return folderOf(homeOf(project)) / sideFilePath(project).filename();
}

OutputGuard forSavingAt(const Path& path, OutputGuard guard)
{
    guard.release(OutputGuard::Role::Project, realPath(path));
    guard.release(OutputGuard::Role::SideFile, sideFilePlace(path));
    return guard;
}

/// Those of the pins that are missing from `kept`, as the flags that would bring them back.
void addLostPins(std::vector<std::string>& lost, const char* flag, const FormatMap& pins, const FormatMap& kept)
{
    for (const auto& [layer, format] : pins)
        if (!kept.contains(layer))
            lost.push_back(fmt::format("the override {} {}={}", flag, layer, format.text()));
}

std::optional<Model> currentModel(OpenedProject& opened)
{
    const Project& project = opened.project;
    try {
        Model model = importRunnableModel(project.modelPath, project.importOptions);
        opened.modelChanged = !project.modelHash.empty() && model.hash != project.modelHash;
        if (opened.modelChanged)
            opened.notices.push_back(
                {Severity::Warning, "",
                 fmt::format("{} has changed since it was calibrated, and the project still holds the "
                             "old weights; {} to take the new ones",
                             pathToText(project.modelPath), advice("quantize the project again", "reload the model"))});
        return model;
    } catch (const Error& error) {
        opened.notices.push_back(
            {Severity::Warning, "", fmt::format("the project's model cannot be read: {}", error.what())});
        return std::nullopt;
    }
}

std::shared_ptr<const Calibration> readSideFile(const Path& path, const std::string& hash)
{
    const std::string bytes = readFile(path, 2 * limits::modelBytes);
    if (sha256(bytes) != hash)
        refuse("{}: it is not the one that was saved with this project", pathToText(path));
    return std::make_shared<const Calibration>(concerning(pathToText(path), [&] { return parseSideFile(bytes); }));
}

void rebuildCalibration(OpenedProject& opened, const std::string& cause, const Progress& progress)
{
    Project& project = opened.project;
    const std::optional<Model>& model = opened.model;
    try {
        if (!model)
            throw Error(opened.notices.back().text);
        const CalibrationSetup& setup = project.calibratedUnder;
        const Dataset samples =
            project.calibrationData.paths.empty()
                ? Dataset{}
                : preprocessed(loadModelData(project.calibrationData, *model->graph, project.classNames),
                               setup.preprocessing, *model->graph);
        project.calibration = std::make_shared<const Calibration>(
            calibrate(model->graph, samples, {setup.settings, setup.overrides}, progress));
    } catch (const Error& error) {
        refuse("the calibration is lost, and cannot be made again:\n  {}\n  {}", cause, error.what());
    }
    opened.notices = {{Severity::Warning, "",
                       fmt::format("the calibration was rebuilt from the data{} ({})",
                                   opened.modelChanged ? " and the changed model" : "", cause)}};
    project.modelHash = model->hash;
    opened.modelChanged = false;
    opened.rebuilt = true;
}

void putBackIfUnchanged(OpenedProject& opened, const Path& home, const std::string& hash)
{
    std::string bytes = sideFileBytes(*opened.project.calibration);
    if (sha256(bytes) != hash)
        return;
    opened.rebuilt = false;
    opened.notices[0].text += "; nothing changed";
    try {
        OutputGuard guard = guardOf(opened.project, opened.model ? &*opened.model : nullptr, {});
        guard.keep(OutputGuard::Role::Project, home);
        guard.write(sideFileBeside(home), std::move(bytes));
    } catch (const Error& error) {
        opened.notices.push_back({Severity::Warning, "", error.what()});
    }
}

/// The formats that were saved stand, not what this version would plan, unless the calibration had to be rebuilt.
void restorePlan(OpenedProject& opened, const ProjectRecord& record)
{
    Project& project = opened.project;
    const Graph& graph = *project.calibration->graph;
    project.plan = makePlan(*project.calibration, project.choices);
    project.plan.lowering = record.lowering;
    for (NodeId id = 0; id < graph.size(); ++id) {
        NodePlan& planned = project.plan.nodes[id];
        const auto found = record.layers.find(graph[id].name);
        if (found == record.layers.end())
            continue;
        const NodePlan& saved = found->second;
        const bool fits = saved.weights.fractions.size() == planned.weights.fractions.size() &&
                          (saved.format == QFormat::index()) == (planned.format == QFormat::index());
        if (!opened.rebuilt && !fits)
            refuse("the formats of layer '{}' do not fit it", graph[id].name);
        if (saved.format != planned.format && (opened.rebuilt || planned.pinned))
            opened.notices.push_back(
                {Severity::Warning, graph[id].name,
                 fmt::format("its format changed from {} to {}", saved.format.text(), planned.format.text())});
        else if (!opened.rebuilt)
            planned.format = saved.format;
        if (!opened.rebuilt && !planned.weightsPinned) // a file's scales are in the side file
            planned.weights = {saved.weights.bits, saved.weights.fractions, planned.weights.scales};
    }
    if (planHashText(project) != record.planHash)
        opened.notices.push_back(
            {Severity::Warning, "",
             "the project's integers are not those that were saved; export and verify the firmware's header again"});
}

} // namespace

bool isProjectFile(const Path& path)
{
    return path.extension() == ".binpoint";
}

Path sideFilePath(const Path& project)
{
    return sideFileBeside(homeOf(project));
}

OutputGuard guardOf(const Project& project, const Model* model, const Path& file)
{
    OutputGuard guard;
    keepSources(guard, project, model);
    if (!file.empty()) {
        guard.keep(OutputGuard::Role::Project, realPath(file));
        guard.keep(OutputGuard::Role::SideFile, sideFilePlace(file));
    }
    return guard;
}

void checkProjectPath(const Path& path, const OutputGuard& guard)
{
    const OutputGuard forSaving = forSavingAt(path, guard);
    forSaving.check(path);
    forSaving.check(sideFilePath(path));
}

void saveProject(const Project& project, const Path& path, OutputGuard guard)
{
    keepSources(guard, project, nullptr);
    ProjectRecord record{project};
    std::vector<OutputFile> files;
    if (project.calibration) {
        files.push_back({sideFilePath(path), sideFileBytes(*project.calibration)});
        record.sideFileHash = sha256(files[0].bytes);
        record.planHash = planHashText(project);
        record.lowering = project.plan.lowering;
        for (NodeId id = 0; id < project.calibration->graph->size(); ++id)
            record.layers[(*project.calibration->graph)[id].name] = project.plan.nodes[id];
    }
    files.push_back({path, projectJson(record, folderOf(homeOf(path)))});
    forSavingAt(path, std::move(guard)).write({}, files);
}

Problems lossesByReplacing(const Path& path, const Project& project)
{
    if (std::error_code absent;
        !std::filesystem::is_regular_file(path, absent) || std::filesystem::is_empty(path, absent))
        return {};
    Project old;
    try {
        old = parseProjectJson(readFile(path, limits::jsonBytes), folderOf(path)).project;
    } catch (const Error& error) {
        return {{Severity::Warning, "",
                 fmt::format("{} was replaced, with any overrides that it held: {}", pathToText(path), error.what())}};
    }
    std::vector<std::string> lost;
    addLostPins(lost, "--set", old.choices.overrides.outputs, project.choices.overrides.outputs);
    addLostPins(lost, "--set-weights", old.choices.overrides.weights, project.choices.overrides.weights);
    if (old.choices.tuning != Tuning{} && project.choices.tuning == Tuning{})
        lost.emplace_back("the formats that `tune` chose");
    if (old.preprocessing != Preprocessing{} && project.preprocessing == Preprocessing{})
        lost.emplace_back("the preprocessing");
    if (!old.plans.empty() && project.plans.empty())
        lost.emplace_back("the plans that were kept by name");
    if (!old.classNamesFile.empty() && project.classNamesFile.empty())
        lost.emplace_back("the class names");
    const auto saysMore = [](ImportOptions options) {
        options.inputShapes.clear();
        return options != ImportOptions{};
    };
    if (saysMore(old.importOptions) && !saysMore(project.importOptions))
        lost.emplace_back("the model's state, constants, cuts and front end");
    if (old.task && !project.task)
        lost.emplace_back("the task");
    if (!old.testData.paths.empty() && project.testData.paths.empty())
        lost.emplace_back("the choice of test data");
    if (!old.exportOptions.empty() && project.exportOptions.empty())
        lost.emplace_back("the export settings");
    if (lost.empty())
        return {};
    return {{Severity::Warning, "",
             fmt::format("{0} was replaced, which dropped {1}. To keep what a project holds, start from it: "
                         "`quantize {0} -o {0}`",
                         pathToText(path), fmt::join(lost, ", "))}};
}

OpenedProject openProject(const Path& path, const Progress& progress)
{
    const std::string text = readFile(path, limits::jsonBytes);
    return concerning(pathToText(path), [&] {
        const Path home = homeWhenSaved(path, text);
        const ProjectRecord record = parseProjectJson(text, folderOf(home));
        OpenedProject opened{record.project};
        opened.model = currentModel(opened);
        if (record.sideFileHash.empty())
            return opened;
        try {
            opened.project.calibration = readSideFile(sideFileBeside(home), record.sideFileHash);
        } catch (const Error& error) {
            rebuildCalibration(opened, error.what(), progress);
            putBackIfUnchanged(opened, home, record.sideFileHash);
        }
        restorePlan(opened, record);
        return opened;
    });
}

} // namespace binpoint
