#include "model/project/project_file.h"

#include "model/base/context.h"
#include "model/base/limits.h"
#include "model/calibrate/calibrate.h"
#include "model/project/project_json.h"
#include "model/project/side_file.h"

#include <QCryptographicHash>

namespace binpoint {
namespace {

using Severity = Problem::Severity;

std::string sha256(std::string_view bytes)
{
    return QCryptographicHash::hash(QByteArrayView(bytes), QCryptographicHash::Sha256).toHex().toStdString();
}

std::string planHashText(const Project& project)
{
    return fmt::format("{:08x}", planHash(fixedProgram(project)));
}

Path folderOf(const Path& path)
{
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path).parent_path());
}

std::optional<Model> currentModel(OpenedProject& opened)
{
    const Project& project = opened.project;
    try {
        Model model = importRunnableModel(project.modelPath, project.inputShapes);
        opened.modelChanged = !project.modelHash.empty() && model.hash != project.modelHash;
        if (opened.modelChanged)
            opened.notices.push_back(
                {Severity::Warning, "",
                 fmt::format("{} has changed since it was calibrated, and the project still holds the "
                             "old weights; quantize the project again to take the new ones",
                             project.modelPath.string())});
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
        refuse("{}: it is not the one that was saved with this project", path.string());
    return std::make_shared<const Calibration>(concerning(path.string(), [&] { return parseSideFile(bytes); }));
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
            preprocessed(loadDataset(project.calibrationData, *model->graph), setup.preprocessing, *model->graph);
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

void putBackIfUnchanged(OpenedProject& opened, const Path& path, const std::string& hash)
{
    std::string bytes = sideFileBytes(*opened.project.calibration);
    if (sha256(bytes) != hash)
        return;
    opened.rebuilt = false;
    opened.notices[0].text += "; nothing changed";
    try {
        writeFile(path, std::move(bytes));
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
        if (!opened.rebuilt && !planned.weightsPinned)
            planned.weights = saved.weights;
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
    return Path(project) += ".calib";
}

void saveProject(const Project& project, const Path& path)
{
    ProjectRecord record{project};
    std::vector<OutputFile> files;
    if (project.calibration) {
        files.push_back({sideFilePath(path), sideFileBytes(*project.calibration)});
        record.sideFileHash = sha256(files[0].bytes);
        record.planHash = planHashText(project);
        for (NodeId id = 0; id < project.calibration->graph->size(); ++id)
            record.layers[(*project.calibration->graph)[id].name] = project.plan.nodes[id];
    }
    files.push_back({path, projectJson(record, folderOf(path))});
    writeFiles({}, files);
}

OpenedProject openProject(const Path& path, const Progress& progress)
{
    const std::string text = readFile(path, limits::jsonBytes);
    return concerning(path.string(), [&] {
        const ProjectRecord record = parseProjectJson(text, folderOf(path));
        OpenedProject opened{record.project};
        opened.model = currentModel(opened);
        if (record.sideFileHash.empty())
            return opened;
        try {
            opened.project.calibration = readSideFile(sideFilePath(path), record.sideFileHash);
        } catch (const Error& error) {
            rebuildCalibration(opened, error.what(), progress);
            putBackIfUnchanged(opened, sideFilePath(path), record.sideFileHash);
        }
        restorePlan(opened, record);
        return opened;
    });
}

} // namespace binpoint
