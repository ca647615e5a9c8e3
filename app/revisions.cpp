#include "app/revisions.h"

#include "model/project/project_file.h"

namespace binpoint::ui {
namespace {

std::shared_ptr<const Dataset> load(const DataSource& source, const Graph& graph)
{
    return source.paths.empty() ? nullptr : std::make_shared<const Dataset>(loadDataset(source, graph));
}

void prepareInputs(Revision& revision)
{
    const auto raw = revision.rawInputs();
    revision.inputs = raw;
    if (raw && revision.project.preprocessing != Preprocessing{})
        revision.inputs =
            std::make_shared<const Dataset>(preprocessed(*raw, revision.project.preprocessing, *revision.graph()));
    if (revision.testSamples && revision.isCalibrated())
        for (const Problem& problem : rangeProblems(*revision.project.calibration, *revision.inputs))
            revision.notices.push_back(problem);
}

void calibrateAnew(Revision& revision, const Progress& progress)
{
    if (!revision.model || !revision.model->graph)
        refuse("calibrating needs the model, and {} cannot be used", revision.project.modelPath.string());
    if (!revision.calibrationSamples)
        refuse("calibrating needs the calibration data: choose it again under Data");
    revision.project = calibrated(revision.project, *revision.model, *revision.calibrationSamples, progress);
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
    if (!isProjectFile(path))
        return {{.project = {.modelPath = path}, .model = std::make_shared<const Model>(importModel(path))}};

    const OpenedProject opened = openProject(path, progress);
    Revision revision{.project = opened.project, .notices = opened.notices};
    const Project& project = revision.project;
    if (opened.model)
        revision.model = std::make_shared<const Model>(*opened.model);
    if (const auto graph = revision.graph()) {
        tolerating(revision, [&] { revision.calibrationSamples = load(project.calibrationData, *graph); });
        tolerating(revision, [&] { revision.testSamples = load(project.testData, *graph); });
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
    const auto samples = load(data.calibration, *graph);
    const bool sameCalibration = revision.isCalibrated() && revision.calibrationSamples && samples &&
                                 revision.calibrationSamples->inputs == samples->inputs &&
                                 project.preprocessing == data.preprocessing;
    revision.calibrationSamples = samples;
    revision.testSamples = load(data.test, *graph);
    revision.notices.clear();
    project.calibrationData = data.calibration;
    project.testData = data.test;
    project.preprocessing = data.preprocessing;
    if (!sameCalibration)
        calibrateAnew(revision, progress);
    prepareInputs(revision);
    return revision;
}

Revision withChoices(Revision revision, const Choices& choices, const Progress& progress)
{
    if (!revision.isCalibrated()) {
        revision.project.choices = choices;
        return revision;
    }
    const bool measureAgain = needsCalibration(revision.project, choices.settings);
    revision.project = replanned(std::move(revision.project), choices);
    if (measureAgain)
        calibrateAnew(revision, progress);
    return revision;
}

Revision reloaded(Revision revision, const InputShapes& inputShapes, const Progress& progress)
{
    Project& project = revision.project;
    project.inputShapes = inputShapes;
    if (!revision.isCalibrated())
        return {.project = project,
                .model = std::make_shared<const Model>(importModel(project.modelPath, inputShapes))};

    revision.model = std::make_shared<const Model>(importRunnableModel(project.modelPath, inputShapes));
    revision.calibrationSamples = load(project.calibrationData, *revision.model->graph);
    revision.testSamples = load(project.testData, *revision.model->graph);
    revision.notices.clear();
    calibrateAnew(revision, progress);
    prepareInputs(revision);
    return revision;
}

} // namespace binpoint::ui
