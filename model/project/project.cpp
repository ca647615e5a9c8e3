#include "model/project/project.h"

#include "model/calibrate/calibrate.h"
#include "model/graph/outputs.h"
#include "model/quant/formats.h"
#include "model/quant/lower.h"

#include <algorithm>

namespace binpoint {
namespace {

void forgetInterface(Choices& choices, const std::vector<Port>& ports)
{
    for (const Port& port : ports)
        choices.interface.erase(port.name);
}

std::optional<Normalisation> normalisationOf(const Graph& graph, const std::string& input)
{
    const auto port = std::ranges::find(graph.inputs, input, &Port::name);
    return port == graph.inputs.end() ? std::nullopt : port->normalisation;
}

Project planned(Project project)
{
    const Graph& graph = *project.calibration->graph;
    project.plan = makePlan(*project.calibration, project.choices);
    project.choices.interface.clear();
    for (const auto* ports : {&graph.inputs, &graph.outputs})
        for (const Port& port : *ports)
            if (!graph[port.node].isIndex)
                project.choices.interface.emplace(port.name, project.plan.nodes[port.node].format);
    return project;
}

Problems rangeProblems(const Calibration& calibration, const Dataset& samples)
{
    constexpr double wider = 4;
    constexpr double narrower = 16;
    const Graph& graph = *calibration.graph;
    Problems problems;
    for (std::size_t i = 0; i < graph.inputs.size() && samples.count > 0; ++i) {
        const NodeId id = graph.inputs[i].node;
        const Histogram& seen = calibration.tensors[id].histogram;
        const auto [min, max] = std::ranges::minmax(samples.inputs[i]);
        const double span = seen.max - seen.min;
        const bool outside =
            max > seen.min + wider * span || min < seen.max - wider * span || (seen.min >= 0 && min < -span / 4);
        if (!graph[id].isIndex && (outside || std::max(-min, max) * narrower < std::max(-seen.min, seen.max)))
            problems.push_back({Problem::Severity::Warning, graph[id].name,
                                fmt::format("the data's range, {:.4g} to {:.4g}, is far from the calibration's, {:.4g} "
                                            "to {:.4g}; check that both "
                                            "have the same scale, before preprocessing",
                                            min, max, seen.min, seen.max)});
    }
    return problems;
}

} // namespace

Project calibrated(Project project, const Model& model, const Dataset& samples, const Progress& progress)
{
    const Graph& graph = *model.graph;
    if (!project.importOptions.frontEnd.empty() && project.preprocessing != Preprocessing{})
        refuse("the project's preprocessing was made for features, and would now act on the sound; start from the "
               "model, and give it with the front end");
    if (project.calibration && project.preprocessing != project.calibratedUnder.preprocessing) {
        forgetInterface(project.choices, graph.inputs);
        forgetInterface(project.choices, graph.outputs);
    }
    // What `tune` chose belongs to the tensors as they were measured then.
    project.choices.tuning = {};
    project.tradeOff.clear();
    project.flashCorrection = {};
    adoptClassNames(project, samples, graph);
    project.modelHash = model.hash;
    project.calibratedUnder = {project.preprocessing, project.choices.settings, project.choices.overrides,
                               samples.columns};
    const auto calibration = std::make_shared<const Calibration>(
        calibrate(model.graph, samples.count == 0 ? samples : preprocessed(samples, project.preprocessing, graph),
                  project.choices, progress));
    for (const Port& port : calibration->graph->inputs)
        if (project.calibration && port.normalisation != normalisationOf(*project.calibration->graph, port.name))
            project.choices.interface.erase(port.name);
    project.calibration = calibration;
    return planned(std::move(project));
}

Project withChoicesUnplanned(Project project, Choices choices)
{
    const Settings& before = project.choices.settings;
    const Settings& after = choices.settings;
    if (before.profile != after.profile || (before.method == Method::Keep) != (after.method == Method::Keep) ||
        before.ioBits != after.ioBits || (!after.ioBits && before.activationBits != after.activationBits))
        choices.interface.clear();
    // Naming the widths that a tuned plan has anyway changes nothing about it.
    Settings named = after;
    named.activationBitsGiven = before.activationBitsGiven;
    named.weightBitsGiven = before.weightBitsGiven;
    if (before != named && choices.tuning == project.choices.tuning)
        choices.tuning = {};
    project.choices = std::move(choices);
    return project;
}

Project replanned(Project project, Choices choices)
{
    project = withChoicesUnplanned(std::move(project), std::move(choices));
    return project.calibration ? planned(std::move(project)) : project;
}

Program fixedProgram(const Project& project)
{
    if (!project.calibration)
        refuse("the project has no calibration yet; give it samples");
    Program program = lower(*project.calibration, project.plan, project.choices.settings, project.preprocessing);
    program.classNames = project.classNames;
    return program;
}

Program floatProgram(std::shared_ptr<const Graph> graph, const Project& project)
{
    return {.graph = std::move(graph), .preprocessing = project.preprocessing, .classNames = project.classNames};
}

std::vector<std::string> givenClassNames(const Project& project)
{
    return project.classNamesFile.empty() ? std::vector<std::string>() : project.classNames;
}

void adoptClassNames(Project& project, const Dataset& samples, const Graph& graph)
{
    if (std::ssize(project.classNames) != namedClassCount(graph)) { // the model has changed under them
        project.classNames.clear();
        project.classNamesFile.clear();
    }
    if (project.classNamesFile.empty() && std::ssize(samples.classNames) == namedClassCount(graph))
        project.classNames = samples.classNames;
}

Problems dataProblems(const Project& project, const Dataset& samples)
{
    Problems problems = rangeProblems(*project.calibration, samples);
    const std::vector<std::string>& columns = project.calibratedUnder.columns;
    if (samples.columns != columns && std::ranges::is_permutation(samples.columns, columns)) {
        const auto [found, expected] = std::ranges::mismatch(samples.columns, columns);
        problems.push_back(
            {Problem::Severity::Warning, "",
             fmt::format("the data has the column '{}' where the calibration data had '{}'; columns go by "
                         "position, so give both the model's order",
                         *found, *expected)});
    }
    return problems;
}

} // namespace binpoint
