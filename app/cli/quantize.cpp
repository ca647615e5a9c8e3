#include "app/cli/console.h"
#include "app/cli/loading.h"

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

Choices withArguments(Choices choices, const Graph& graph, const QuantizeArguments& arguments)
{
    Problems problems;
    choices.settings = withArguments(choices.settings, arguments);
    applyPins(choices, graph, "--set", arguments.outputPins, withOutputFormat, problems);
    applyPins(choices, graph, "--set-weights", arguments.weightPins, withWeightFormat, problems);
    refuseIfErrors("the overrides cannot be applied", problems);
    return choices;
}

Project recalibrated(Project project, const QuantizeArguments& arguments)
{
    if (!arguments.data.paths.empty()) {
        project.calibrationData = arguments.data;
        for (Path& path : project.calibrationData.paths)
            path = std::filesystem::absolute(path);
    }
    if (project.calibrationData.paths.empty())
        throw UsageError("--calib is required: formats are chosen from sample inputs");
    const Model model = loadModel({project.modelPath, project.inputShapes});
    project = replanned(project, withArguments(project.choices, *model.graph, arguments));
    const Dataset samples = loadSamples(project.calibrationData, *model.graph);
    project = calibrated(std::move(project), model, samples, terminalProgress());

    print(fmt::format("Calibrated on {} samples by {}.", samples.count, methodNames[project.choices.settings.method]));
    for (const Technique& technique : project.calibration->techniques)
        print(fmt::format("  {:<24} {:+5.1f} dB  {}", technique.name, technique.gainDb,
                          technique.applied ? "applied" : "left out"));
    return project;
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
    OpenedProject opened{{.modelPath = std::filesystem::absolute(subject.path)}};
    if (isProjectFile(subject.path))
        opened = openProject(subject.path, terminalProgress());
    if (!opened.modelChanged)
        tell(opened.notices);

    const Project& before = opened.project;
    Project project = before;
    project.preprocessing = withArguments(before.preprocessing, arguments);
    if (!subject.inputShapes.empty())
        project.inputShapes = subject.inputShapes;
    if (!arguments.data.paths.empty() || opened.modelChanged || project.preprocessing != before.preprocessing ||
        project.inputShapes != before.inputShapes ||
        needsCalibration(before, withArguments(before.choices.settings, arguments)))
        project = recalibrated(std::move(project), arguments);
    else
        project = replanned(project, withArguments(project.choices, *project.calibration->graph, arguments));

    refuseIfErrors("the plan cannot be used", project.plan.problems);
    tell(project.plan.problems);
    if (before.choices.tuning != Tuning{} && project.choices.tuning == Tuning{})
        tell("warning", "the formats that `tune` chose no longer apply; tune the project again");
    saveProject(project, arguments.output);
    showInterface(project);
    print(fmt::format("Wrote {} and {}", arguments.output.string(), sideFilePath(arguments.output).string()));
    return Status::Done;
}

} // namespace binpoint::cli
