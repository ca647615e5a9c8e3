#include "app/revisions.h"

#include "model/project/project_file.h"
#include "model/project/request.h"

namespace binpoint::ui {
namespace {

/// Samples that are as they were keep their identity, so that figures on them stay comparable.
void load(std::shared_ptr<const Dataset>& samples, const DataSource& source, const Graph& graph)
{
    const auto read = source.paths.empty() ? nullptr : std::make_shared<const Dataset>(loadDataset(source, graph));
    if (!read || !samples || read->inputs != samples->inputs || read->labels != samples->labels ||
        read->targets != samples->targets)
        samples = read;
}

bool normalisesInputs(const Revision& revision)
{
    return std::ranges::any_of(revision.graph()->inputs,
                               [](const Port& port) { return port.normalisation.has_value(); });
}

void prepareInputs(Revision& revision)
{
    const auto raw = revision.rawInputs();
    revision.inputs = raw;
    if (raw && (revision.project.preprocessing != Preprocessing{} || normalisesInputs(revision)))
        revision.inputs =
            std::make_shared<const Dataset>(preprocessed(*raw, revision.project.preprocessing, *revision.graph()));
}

void revise(Revision& revision, const Request& request, const Progress& progress)
{
    const auto material = [&] {
        if (!revision.model || !revision.model->graph)
            refuse("calibrating needs the model, and {} cannot be used", pathToText(revision.project.modelPath));
        if (!revision.calibrationSamples)
            refuse("calibrating needs the calibration data: choose it again under Data");
        return Material{revision.model, revision.calibrationSamples};
    };
    revision.project = revised(revision.project, request, material, progress);
}

/// A project can be edited and exported without its model and its data, so the loss of either is only a warning.
void tolerating(Revision& revision, const std::function<void()>& read)
{
    try {
        read();
    } catch (const Error& error) {
        revision.notices.push_back({Problem::Severity::Warning, "", error.what()});
    }
}

} // namespace

Opened openRevision(const Path& path, const Progress& progress)
{
    if (!isProjectFile(path)) {
        Revision fresh;
        fresh.project.modelPath = path;
        return {reloaded(fresh, {}, progress)};
    }

    const OpenedProject opened = openProject(path, progress);
    Revision revision{.project = opened.project, .notices = opened.notices};
    const Project& project = revision.project;
    if (opened.model)
        revision.model = std::make_shared<const Model>(*opened.model);
    if (const auto graph = revision.graph()) {
        tolerating(revision, [&] { load(revision.calibrationSamples, project.calibrationData, *graph); });
        tolerating(revision, [&] { load(revision.testSamples, project.testData, *graph); });
        prepareInputs(revision);
    }
    return {revision, opened.modelChanged, opened.rebuilt};
}

Revision withData(Revision revision, const DataChoice& data, const Progress& progress)
{
    const auto graph = revision.graph();
    if (!graph)
        refuse("data is of no use until the model can run: Problems says what stops it");
    Project& project = revision.project;
    const auto before = revision.calibrationSamples;
    load(revision.calibrationSamples, data.calibration, *graph);
    load(revision.testSamples, data.test, *graph);
    revision.notices.clear();
    project.calibrationData = data.calibration;
    project.testData = data.test;
    Request request(project);
    request.preprocessing = data.preprocessing;
    request.newMaterial = !revision.isCalibrated() || !before || before != revision.calibrationSamples;
    revise(revision, request, progress);
    prepareInputs(revision);
    return revision;
}

Revision withChoices(Revision revision, const Choices& choices, const Progress& progress)
{
    Request request(revision.project);
    request.choices = choices;
    const Revision before = revision;
    revise(revision, request, progress);
    if (revision.graph() != before.graph() && (normalisesInputs(revision) || normalisesInputs(before)))
        prepareInputs(revision);
    return revision;
}

Revision reloaded(Revision revision, const InputShapes& inputShapes, const Progress& progress)
{
    Project& project = revision.project;
    project.inputShapes = inputShapes;
    revision.notices.clear();
    if (!revision.isCalibrated()) {
        revision.model = std::make_shared<const Model>(importModel(project.modelPath, inputShapes));
        return revision;
    }
    revision.model = std::make_shared<const Model>(importRunnableModel(project.modelPath, inputShapes));
    load(revision.calibrationSamples, project.calibrationData, *revision.model->graph);
    load(revision.testSamples, project.testData, *revision.model->graph);
    Request request(project);
    request.newMaterial = true;
    revise(revision, request, progress);
    prepareInputs(revision);
    return revision;
}

} // namespace binpoint::ui
