#include "app/cli/console.h"
#include "app/cli/judgement.h"
#include "app/cli/loading.h"
#include "app/cli/model_flags.h"
#include "model/data/class_names.h"
#include "model/front_end/features.h"
#include "model/front_end/front_end.h"
#include "model/project/named_plans.h"

namespace binpoint::cli {
namespace {

Settings withArguments(Settings settings, const QuantizeArguments& arguments)
{
    settings.method = arguments.method.value_or(settings.method);
    settings.profile = arguments.profile.value_or(settings.profile);
    settings.perTensor = arguments.perTensor.value_or(settings.perTensor);
    if (arguments.bits)
        settings = withWidths(settings, *arguments.bits);
    if (arguments.weightBits) {
        settings.weightBits = *arguments.weightBits;
        settings.weightBitsGiven = true;
    }
    if (arguments.ioBits)
        settings.ioBits = arguments.ioBits;
    return settings;
}

Preprocessing withArguments(Preprocessing preprocessing, const QuantizeArguments& arguments)
{
    preprocessing.scale = arguments.scale.value_or(preprocessing.scale);
    if (!arguments.mean.empty())
        preprocessing.mean = arguments.mean;
    if (!arguments.deviation.empty())
        preprocessing.deviation = arguments.deviation;
    return preprocessing;
}

/// Pins what the project's plan has now.
Choices withCurrentPinned(Choices choices, const Project& project, bool ofWeights, const std::string& layer)
{
    if (!project.calibration)
        refuse("only a project has current formats");
    const Graph& graph = *project.calibration->graph;
    choices = (ofWeights ? withWeightFormat : withOutputFormat)(choices, graph, layer, {});
    if (const std::optional<NodeId> id = graph.find(layer); id && !ofWeights)
        return withOutputFormat(std::move(choices), graph, layer, project.plan.nodes[*id].format);
    for (const NodeId id : weightedNodes(graph, layer))
        choices = withChannelFormats(std::move(choices), graph, id, project.plan.nodes[id]);
    return choices;
}

Choices withPins(Choices choices, const Graph& graph, const Project& project, const QuantizeArguments& arguments)
{
    Problems problems;
    for (const bool ofWeights : {false, true})
        for (const std::string& pin : ofWeights ? arguments.weightPins : arguments.outputPins) {
            const char* flag = ofWeights ? "--set-weights" : "--set";
            const std::size_t equals = pin.rfind('=');
            if (equals == std::string::npos)
                throw UsageError(fmt::format("{} {}: write LAYER=FORMAT or LAYER=auto", flag, pin));
            const std::string layer = pin.substr(0, equals);
            const std::string value = pin.substr(equals + 1);
            try {
                choices =
                    value == "current"
                        ? withCurrentPinned(choices, project, ofWeights, layer)
                        : (ofWeights ? withWeightFormat : withOutputFormat)(
                              choices, graph, layer,
                              value == "auto" ? std::nullopt : std::optional(QFormat::parseFor(value, ofWeights)));
            } catch (const Error& error) {
                problems.push_back({Problem::Severity::Error, "", fmt::format("{} {}: {}", flag, pin, error.what())});
            }
        }
    refuseIfErrors("the overrides cannot be applied", problems);
    return choices;
}

Request requestOf(const Project& project, bool modelChanged, const Subject& subject, const QuantizeArguments& arguments)
{
    Request request(project);
    request.importOptions = overlaid(request.importOptions, subject);
    // Without samples there is only one method.
    if (project.calibrationData.paths.empty() && !project.calibration)
        request.choices.settings.method = Method::Keep;
    // It is the features that the model sees.
    if (std::string& frontEnd = request.importOptions.frontEnd; !frontEnd.empty())
        frontEnd = withFeatureScaling(frontEnd, arguments.scale, arguments.mean, arguments.deviation);
    else
        request.preprocessing = withArguments(request.preprocessing, arguments);
    request.choices.settings = withArguments(request.choices.settings, arguments);
    request.pin = [&project, &arguments](Choices choices, const Graph& graph) {
        return withPins(std::move(choices), graph, project, arguments);
    };
    request.newMaterial =
        !project.calibration || modelChanged || !arguments.data.paths.empty() || subject.reading != Reading{};
    return request;
}

/// The project with the data, the names and the kept plan that the flags give it.
Project startingProject(Project project, const Subject& subject, const QuantizeArguments& arguments)
{
    project.task = arguments.task.value_or(project.task);
    const Reading reading = project.calibrationData.reading;
    if (!arguments.data.paths.empty()) {
        project.calibrationData = arguments.data;
        for (Path& path : project.calibrationData.paths)
            path = absolutePath(path);
    }
    const Reading& given = subject.reading;
    project.calibrationData.reading = {given.hop ? given.hop : reading.hop,
                                       given.columns.empty() ? reading.columns : given.columns,
                                       given.targetColumns.empty() ? reading.targetColumns : given.targetColumns};
    if (!arguments.classNames.empty()) {
        const ImportOptions options = overlaid(project.importOptions, subject);
        const auto graph = project.calibration && options == project.importOptions
                               ? project.calibration->graph
                               : importRunnableModel(project.modelPath, options).graph;
        project.classNames = readClassNames(arguments.classNames, *graph);
        project.classNamesFile = absolutePath(arguments.classNames);
    }
    if (!arguments.fromPlan.empty())
        project = withPlanApplied(
            project, keptPlan(project, arguments.fromPlan),
            [&] { return loadMaterial(project, project.importOptions); }, terminalProgress());
    for (const std::string& name : arguments.plansToForget)
        project = withPlanForgotten(std::move(project), name);
    return project;
}

Material materialFor(const Project& project, const Request& request, const QuantizeArguments& arguments)
{
    Material material = loadMaterial(project, request.importOptions);
    const bool keeps =
        request.choices.settings.method == Method::Keep && (arguments.method || material.model->graph->isQuantized());
    if (material.samples->count == 0 && !keeps)
        throw UsageError("--calib is required: formats are chosen from sample inputs");
    return material;
}

void showCalibration(const Project& project, int samples)
{
    if (project.choices.settings.method == Method::Keep)
        return print(fmt::format("Kept the file's weights, scales and zero points{}.",
                                 samples > 0 ? fmt::format(", and measured {} samples", samples) : ""));
    print(fmt::format("Calibrated on {} samples by {}.", samples, methodNames[project.choices.settings.method]));
    for (const Technique& technique : project.calibration->techniques) {
        const std::string fate = technique.isOverruledBy(project.choices.settings) ? "left out: the width was given"
                                 : !technique.applied                              ? "left out"
                                 : technique.detail.empty()                        ? "applied"
                                                                                   : "applied: " + technique.detail;
        print(fmt::format("  {:<24} {:+5.1f} dB  {}", technique.name, technique.gainDb, fate));
    }
}

void showInterface(const Project& project)
{
    const Graph& graph = *project.calibration->graph;
    for (const auto* ports : {&graph.inputs, &graph.outputs})
        for (const Port& port : *ports)
            print(fmt::format("{} {}: {} {}", ports == &graph.inputs ? "Input" : "Output", port.name,
                              describe(withoutBatch(graph[port.node].shape)),
                              project.plan.nodes[port.node].format.text()));
}

/// `raw` is null where the plan was made without reading the samples.
Verdict judge(const Project& project, std::shared_ptr<const Dataset> raw)
{
    const Graph& graph = *project.calibration->graph;
    if (project.calibration->samples == 0) {
        print("\nThere are no samples, so how closely the file follows float was not measured; `compare` does that.");
        return verdictWithoutSamples(project);
    }
    try {
        if (!raw)
            raw = std::make_shared<const Dataset>(loadModelData(project.calibrationData, graph, project.classNames));
    } catch (const Error& error) {
        return untriedVerdict(error.what());
    }
    const auto samples = std::make_shared<const Dataset>(
        samplesToJudgeBy(*project.calibration, preprocessed(*raw, project.preprocessing, graph)));
    const Progress progress = terminalProgress();
    const Outcome outcome = outcomeOf(project, samples, progress.part(0, 0.3, "Judging"));
    print(project.calibration->withholds ? "\nOn calibration samples that were set apart:"
                                         : "\nOn the calibration samples:");
    showOutcome(outcome);
    return verdictOn(project, *samples, outcome, progress.part(0.3, 1, "Judging"));
}

} // namespace

Status execute(const Subject& subject, const QuantizeArguments& arguments)
{
    requireProjectName(arguments.output);
    Loaded loaded{subject.path, {}, subject.frontEndFile};
    loaded.opened.project.modelPath = absolutePath(subject.path);
    if (loaded.isProject())
        loaded.opened = openProject(subject.path, terminalProgress());
    if (!loaded.opened.modelChanged)
        tell(loaded.opened.notices);
    OutputGuard guard = loaded.guard(arguments.data);
    checkProjectPath(arguments.output, guard);

    const Project before = startingProject(loaded.opened.project, subject, arguments);
    const Request request = requestOf(before, loaded.opened.modelChanged, subject, arguments);
    Material material;
    Project project = revised(
        before, request, [&] { return material = materialFor(before, request, arguments); }, terminalProgress());
    if (std::ranges::count(project.plans, arguments.keepAs, &NamedPlan::name) > 0)
        tell("notice", fmt::format("this plan takes the place of the one that was kept as '{}'", arguments.keepAs));
    if (!arguments.keepAs.empty())
        project = withPlanKept(std::move(project), arguments.keepAs);
    if (material.samples) {
        showCalibration(project, material.samples->count);
        keepSources(guard, project, material.model.get());
    }

    refuseIfErrors("the plan cannot be used", project.plan.problems);
    tell(project.plan.problems);
    if (before.choices.tuning != Tuning{} && project.choices.tuning == Tuning{})
        tell("warning", "the formats that `tune` chose no longer apply; tune the project again");
    showInterface(project);
    const Verdict verdict = judge(project, material.samples);
    save(project, arguments.output, loaded, guard);
    print(fmt::format("\nWrote {} and {}", pathToText(arguments.output), pathToText(sideFilePath(arguments.output))));
    showVerdict(verdict);
    tell(verdict.warnings());
    return satisfies(verdict, arguments.strict) ? Status::Done : Status::CheckFailed;
}

} // namespace binpoint::cli
