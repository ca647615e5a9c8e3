#include "app/revisions.h"

#include "model/data/class_names.h"
#include "model/front_end/features.h"
#include "model/project/named_plans.h"
#include "model/project/project_file.h"

namespace binpoint::ui {
namespace {

bool holdSameSamples(const std::shared_ptr<const Dataset>& a, const std::shared_ptr<const Dataset>& b)
{
    return a && b && a->inputs == b->inputs && a->labels == b->labels && a->targets == b->targets;
}

/// Samples that are as they were keep their identity, so that figures on them stay comparable.
void load(std::shared_ptr<const Dataset>& samples, DataSource source, const Graph& graph, Project& project)
{
    source.usual = project.calibrationData.reading;
    const auto read = source.paths.empty()
                          ? nullptr
                          : std::make_shared<const Dataset>(loadModelData(source, graph, project.classNames));
    if (read)
        adoptClassNames(project, *read, graph);
    if (!holdSameSamples(read, samples) || read->classNames != samples->classNames)
        samples = read;
}

void loadBoth(Revision& revision, const Graph& graph)
{
    Project& project = revision.project;
    project.classNames = givenClassNames(project);
    load(revision.calibrationSamples, project.calibrationData, graph, project);
    load(revision.testSamples, project.testData, graph, project);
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

/// A calibration may move the model's own normalisation into the preprocessing, or out of it.
void followCalibration(Revision& revision, const Revision& before)
{
    if (revision.graph() != before.graph() && (normalisesInputs(revision) || normalisesInputs(before)))
        prepareInputs(revision);
}

void revise(Revision& revision, const Request& request, const Progress& progress)
{
    revision.project = revised(
        revision.project, request, [&] { return revision.material(); }, progress);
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

/// A quantized file needs no samples.
void keepScales(Revision& revision, const Progress& progress)
{
    Request request(revision.project);
    request.choices.settings = {Method::Keep};
    request.newMaterial = true;
    revise(revision, request, progress);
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
    Project& project = revision.project;
    if (opened.model)
        revision.model = std::make_shared<const Model>(*opened.model);
    if (const auto graph = revision.graph()) {
        tolerating(revision, [&] { load(revision.calibrationSamples, project.calibrationData, *graph, project); });
        tolerating(revision, [&] { load(revision.testSamples, project.testData, *graph, project); });
        prepareInputs(revision);
    }
    return {revision, opened.modelChanged, opened.rebuilt};
}

Revision withData(Revision revision, const DataChoice& data, const Progress& progress)
{
    if (!revision.graph())
        refuse("data is of no use until the model can run: Problems says what stops it");
    Project& project = revision.project;
    ImportOptions options = project.importOptions;
    options.frontEnd = data.frontEnd;
    const bool isOtherModel = options != project.importOptions;
    if (isOtherModel)
        revision.model = std::make_shared<const Model>(importRunnableModel(project.modelPath, options));
    const auto graph = revision.graph();
    const auto before = revision.calibrationSamples;
    if (!data.classNames.empty())
        project.classNames = readClassNames(data.classNames, *graph);
    project.classNamesFile = data.classNames;
    project.calibrationData = data.calibration;
    project.testData = data.test;
    loadBoth(revision, *graph);
    revision.notices.clear();
    Request request(project);
    request.importOptions = options;
    request.preprocessing = data.preprocessing;
    const bool hasOnlyNames = !revision.isCalibrated() && data.calibration.paths.empty() && data.test.paths.empty();
    request.newMaterial = !hasOnlyNames && (isOtherModel || !revision.isCalibrated() ||
                                            !holdSameSamples(before, revision.calibrationSamples));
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
    followCalibration(revision, before);
    return revision;
}

Revision withPlan(const Revision& before, const NamedPlan& plan, const Progress& progress)
{
    Revision revision = before;
    revision.project = withPlanApplied(
        before.project, plan, [&] { return before.material(); }, progress);
    followCalibration(revision, before);
    return revision;
}

Revision reloaded(Revision revision, const ImportOptions& importOptions, const Progress& progress)
{
    Project& project = revision.project;
    revision.notices.clear();
    if (!revision.isCalibrated()) {
        project.importOptions = importOptions;
        revision.model = std::make_shared<const Model>(importModel(project.modelPath, importOptions));
        if (revision.graph() && revision.graph()->isQuantized())
            tolerating(revision, [&] { keepScales(revision, progress); });
        return revision;
    }
    revision.model = std::make_shared<const Model>(importRunnableModel(project.modelPath, importOptions));
    loadBoth(revision, *revision.model->graph);
    Request request(project);
    request.importOptions = importOptions;
    request.newMaterial = true;
    revise(revision, request, progress);
    prepareInputs(revision);
    return revision;
}

} // namespace binpoint::ui
