#include "app/cli/console.h"
#include "app/cli/loading.h"
#include "model/project/request.h"

namespace binpoint::cli {
namespace {

using PinSetter = Choices (*)(Choices, const Graph&, const std::string&, std::optional<QFormat>);

Settings withArguments(Settings settings, const QuantizeArguments& arguments)
{
    settings.method = arguments.method.value_or(settings.method);
    settings.profile = arguments.profile.value_or(settings.profile);
    settings.activationBits = arguments.bits.value_or(settings.activationBits);
    settings.weightBits = arguments.weightBits.value_or(arguments.bits.value_or(settings.weightBits));
    settings.perTensor = arguments.perTensor.value_or(settings.perTensor);
    if (arguments.ioBits || arguments.bits)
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

void applyPins(Choices& choices, const Graph& graph, const std::string& flag, const std::vector<std::string>& pins,
               PinSetter with, Problems& problems)
{
    for (const std::string& pin : pins) {
        const std::size_t equals = pin.rfind('=');
        if (equals == std::string::npos)
            throw UsageError(fmt::format("{} {}: write LAYER=FORMAT or LAYER=auto", flag, pin));
        try {
            const std::string value = pin.substr(equals + 1);
            choices = with(choices, graph, pin.substr(0, equals),
                           value == "auto" ? std::nullopt : std::optional(QFormat::parse(value)));
        } catch (const Error& error) {
            problems.push_back({Problem::Severity::Error, "", fmt::format("{} {}: {}", flag, pin, error.what())});
        }
    }
}

Choices withPins(Choices choices, const Graph& graph, const QuantizeArguments& arguments)
{
    Problems problems;
    applyPins(choices, graph, "--set", arguments.outputPins, withOutputFormat, problems);
    applyPins(choices, graph, "--set-weights", arguments.weightPins, withWeightFormat, problems);
    refuseIfErrors("the overrides cannot be applied", problems);
    return choices;
}

Request requestOf(const OpenedProject& opened, const Subject& subject, const QuantizeArguments& arguments)
{
    Request request(opened.project);
    if (!subject.inputShapes.empty())
        request.inputShapes = subject.inputShapes;
    request.preprocessing = withArguments(request.preprocessing, arguments);
    request.choices.settings = withArguments(request.choices.settings, arguments);
    request.pin = [&arguments](Choices choices, const Graph& graph) {
        return withPins(std::move(choices), graph, arguments);
    };
    request.newMaterial = !opened.project.calibration || opened.modelChanged || !arguments.data.paths.empty();
    return request;
}

Material loadMaterial(const Project& project, const InputShapes& inputShapes)
{
    if (project.calibrationData.paths.empty())
        throw UsageError("--calib is required: formats are chosen from sample inputs");
    const auto model = std::make_shared<const Model>(loadModel({project.modelPath, inputShapes}));
    return {model, std::make_shared<const Dataset>(loadSamples(project.calibrationData, *model->graph))};
}

void showCalibration(const Project& project, int samples)
{
    print(fmt::format("Calibrated on {} samples by {}.", samples, methodNames[project.choices.settings.method]));
    for (const Technique& technique : project.calibration->techniques)
        print(fmt::format("  {:<24} {:+5.1f} dB  {}", technique.name, technique.gainDb,
                          technique.applied ? "applied" : "left out"));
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

} // namespace

Status execute(const Subject& subject, const QuantizeArguments& arguments)
{
    requireProjectName(arguments.output);
    Loaded loaded{subject.path};
    loaded.opened.project.modelPath = absolutePath(subject.path);
    if (loaded.isProject())
        loaded.opened = openProject(subject.path, terminalProgress());
    if (!loaded.opened.modelChanged)
        tell(loaded.opened.notices);
    OutputGuard guard = loaded.guard(arguments.data);
    checkProjectPath(arguments.output, guard);

    const Project& before = loaded.opened.project;
    const Request request = requestOf(loaded.opened, subject, arguments);
    Project project = before;
    if (!arguments.data.paths.empty()) {
        project.calibrationData = arguments.data;
        for (Path& path : project.calibrationData.paths)
            path = absolutePath(path);
    }
    Material material;
    project = revised(
        project, request, [&] { return material = loadMaterial(project, request.inputShapes); }, terminalProgress());
    if (material.samples) {
        showCalibration(project, material.samples->count);
        keepSources(guard, project, material.model.get());
    }

    refuseIfErrors("the plan cannot be used", project.plan.problems);
    tell(project.plan.problems);
    if (before.choices.tuning != Tuning{} && project.choices.tuning == Tuning{})
        tell("warning", "the formats that `tune` chose no longer apply; tune the project again");
    save(project, arguments.output, loaded, guard);
    showInterface(project);
    print(fmt::format("Wrote {} and {}", pathToText(arguments.output), pathToText(sideFilePath(arguments.output))));
    return Status::Done;
}

} // namespace binpoint::cli
