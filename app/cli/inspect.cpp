#include "app/cli/console.h"
#include "app/cli/dump.h"
#include "app/cli/json.h"
#include "app/cli/loading.h"
#include "app/cli/setting_flags.h"
#include "app/cli/weights.h"
#include "codegen/export.h"
#include "model/base/units.h"
#include "model/layout/blocks.h"
#include "model/quant/formats.h"

#include <fmt/ranges.h>

namespace binpoint::cli {
namespace {

QJsonArray attributesJson(const Attributes& attributes)
{
    QJsonArray array;
    for (const auto& [name, value] : attributes)
        array.append(QJsonObject{{"name", toJson(name)}, {"value", toJson(value)}});
    return array;
}

QJsonArray blocksJson(const Diagram& diagram)
{
    QJsonArray array;
    for (const Block& block : findBlocks(diagram).list) {
        QJsonArray layers;
        for (const int box : block.members)
            layers.append(toJson(diagram.boxes[box].name));
        array.append(QJsonObject{{"name", toJson(block.name)}, {"kind", toJson(block.kind)}, {"layers", layers}});
    }
    return array;
}

void showSaved(const Model& model, bool json)
{
    QJsonArray layers;
    std::vector<std::vector<std::string>> rows{{"layer", "op", "shape", "reads"}};
    for (const SavedLayer& layer : model.savedLayers) {
        std::vector<std::string> inputs;
        for (const int input : layer.inputs)
            inputs.push_back(model.savedLayers[input].name);
        const std::optional<Shape> shape = layer.shape ? std::optional(withoutBatch(*layer.shape)) : std::nullopt;
        std::int64_t cost = 0;
        for (NodeId id = 0; model.graph && id < model.graph->size(); ++id)
            if (const Node& node = (*model.graph)[id]; !node.sources.empty() && node.sources.front() == layer.name)
                cost += macs(*model.graph, id);
        layers.append(QJsonObject{{"name", toJson(layer.name)},
                                  {"op", toJson(layer.op)},
                                  {"shape", toJson(shape)},
                                  {"macs", toJson(cost)},
                                  {"inputs", toJson(inputs)},
                                  {"supported", layer.supported},
                                  {"passes", attributesJson(layer.passes)}});
        rows.push_back({layer.name, layer.op + (layer.supported ? "" : " (unsupported)"),
                        shape ? describe(*shape) : "?", fmt::format("{}", fmt::join(inputs, ", "))});
    }
    if (json)
        return print(QJsonObject{{"layers", layers},
                                 {"blocks", blocksJson(savedDiagram(model, nullptr))},
                                 {"properties", attributesJson(describe(model))}});
    printTable(rows, 4);
    print();
    for (const auto& [name, value] : describe(model))
        print(fmt::format("{}: {}", name, value));
}

QJsonArray portsJson(const Graph& graph, const std::vector<Port>& ports, const Project* project)
{
    QJsonArray array;
    for (const Port& port : ports) {
        QJsonObject object{{"name", toJson(port.name)},
                           {"layer", toJson(graph[port.node].name)},
                           {"shape", toJson(withoutBatch(graph[port.node].shape))}};
        if (project) {
            const QFormat format = project->plan.nodes[port.node].format;
            object["format"] = toJson(format.text());
            object["scale"] = format.step();
            object["zero_point"] = format.zeroPoint;
        }
        array.append(object);
    }
    return array;
}

void addPlan(QJsonObject& layer, const NodePlan& plan, const TensorStatistics& tensor)
{
    layer["format"] = toJson(plan.format.text());
    layer["pinned"] = plan.pinned;
    layer["rescaled"] = tensor.rescaled;
    layer["scale"] = plan.format.step();
    layer["zero_point"] = plan.format.zeroPoint;
    layer["min"] = tensor.histogram.min;
    layer["max"] = tensor.histogram.max;
    QJsonArray candidates;
    for (const Score& score : candidatesFor(tensor, plan.format.bits, plan.format.isSigned))
        candidates.append(QJsonObject{{"format", toJson(score.format.text())},
                                      {"kld", score.kld},
                                      {"sqnr_db", score.sqnrDb},
                                      {"clipped_pct", 100 * score.clippedShare}});
    layer["candidates"] = candidates;
    if (plan.weights.fractions.empty())
        return;
    layer["weight_format"] = toJson(describe(plan.weights));
    layer["weight_bits"] = plan.weights.bits;
    layer["weights_pinned"] = plan.weightsPinned;
}

std::vector<std::string> planNames(const Project* project)
{
    std::vector<std::string> names;
    if (project)
        std::ranges::transform(project->plans, std::back_inserter(names), &NamedPlan::name);
    return names;
}

void showLayersAsJson(const Graph& graph, const Project* project, const std::optional<Footprint>& exported)
{
    QJsonArray layers;
    for (const NodeId id : graph.layers()) {
        const Node& node = graph[id];
        std::vector<std::string> inputs;
        for (const NodeId input : node.inputs)
            if (!graph[input].is<op::Constant>())
                inputs.push_back(graph[input].name);
        QJsonObject layer{{"name", toJson(node.name)},        {"op", toJson(operationName(node))},
                          {"summary", toJson(summary(node))}, {"shape", toJson(withoutBatch(node.shape))},
                          {"macs", toJson(macs(graph, id))},  {"parameters", toJson(parameterCount(graph, id))},
                          {"inputs", toJson(inputs)},         {"sources", toJson(node.sources)}};
        if (project)
            addPlan(layer, project->plan.nodes[id], project->calibration->tensors[id]);
        if (exported && exported->microseconds)
            layer["microseconds"] = exported->layerMicroseconds[id];
        layers.append(layer);
    }
    QJsonObject json{{"layers", layers},
                     {"blocks", blocksJson(deployedDiagram(graph))},
                     {"classes", toJson(project ? project->classNames : std::vector<std::string>())},
                     {"plans", toJson(planNames(project))},
                     {"inputs", portsJson(graph, graph.inputs, project)},
                     {"outputs", portsJson(graph, graph.outputs, project)},
                     {"macs", toJson(macs(graph))},
                     {"parameters", toJson(parameterCount(graph))}};
    if (exported) {
        json["flash_bytes"] = toJson(exported->flashBytes);
        json["arena_bytes"] = toJson(exported->arenaBytes);
    }
    if (exported && exported->microseconds)
        json["microseconds"] = *exported->microseconds;
    print(json);
}

void showLayersAsTable(const Graph& graph, const Project* project, const std::optional<Footprint>& exported)
{
    const bool hasTime = exported && exported->microseconds;
    std::vector<std::vector<std::string>> rows{{"layer", "op", "shape", "MACs", "parameters"}};
    if (project)
        rows[0].insert(rows[0].begin() + 3, {"format", "weights"});
    if (hasTime)
        rows[0].emplace_back("estimated time");
    for (const NodeId id : graph.layers()) {
        const Node& node = graph[id];
        auto& row =
            rows.emplace_back(std::vector{node.name, summary(node), describe(withoutBatch(node.shape)),
                                          std::to_string(macs(graph, id)), std::to_string(parameterCount(graph, id))});
        if (hasTime)
            row.push_back(timeText(exported->layerMicroseconds[id]));
        if (!project)
            continue;
        const NodePlan& plan = project->plan.nodes[id];
        const char* mark = plan.pinned ? " pinned" : project->calibration->tensors[id].rescaled ? " rescaled" : "";
        row.insert(row.begin() + 3,
                   {plan.format.text() + mark, describe(plan.weights) + (plan.weightsPinned ? " pinned" : "")});
    }
    printTable(rows, project ? 5 : 3);
    print(fmt::format("\n{} layers, {} MACs, {} parameters", rows.size() - 1, macs(graph), parameterCount(graph)));
    if (exported)
        print(fmt::format("About {} bytes of flash, and an arena of {}{}", exported->flashBytes, exported->arenaBytes,
                          hasTime ? fmt::format(". A run takes {} (an estimate)", timeText(*exported->microseconds))
                                  : ""));
    if (const std::vector<std::string> names = planNames(project); !names.empty())
        print(fmt::format("Kept plans: {}", fmt::join(names, ", ")));
}

void showWithExport(const Loaded& loaded, const InspectArguments& arguments)
{
    const Project& project = loaded.opened.project;
    const ExportSettings settings = settingsFor(arguments.exported, loaded);
    const Program program = loaded.program(settings.asFloat || !project.calibration);
    const ExportOptions& options = settings.options;
    const std::optional<Footprint> exported = footprintIfC(program, options, project.flashCorrection);
    (arguments.json ? showLayersAsJson : showLayersAsTable)(*program.graph, program.isFloat() ? nullptr : &project,
                                                            exported);
    tell(exportProblems(program, options));
    if (exported)
        tell(boardProblems(options, exported->flashBytes, exported->arenaBytes));
    if (options.board && !options.board->timing)
        tell("notice", "there is no model of this board's core and flash, so there is no estimate of time");
}

} // namespace

Status execute(const Subject& subject, const InspectArguments& arguments)
{
    if (arguments.dump) {
        dumpStages(subject, arguments.exported);
        return Status::Done;
    }
    if (!arguments.weightsOf.empty()) {
        showWeights(load(subject), arguments.weightsOf, arguments.asSaved);
        return Status::Done;
    }
    if (!arguments.asSaved && (arguments.exported.saved || !arguments.exported.given.empty())) {
        showWithExport(load(subject), arguments);
        return Status::Done;
    }
    const auto show = arguments.json ? showLayersAsJson : showLayersAsTable;
    Subject source = subject;
    if (isProjectFile(subject.path)) {
        const OpenedProject opened = loadProject(subject).opened;
        tell(opened.project.plan.problems);
        if (opened.project.calibration && !arguments.asSaved) {
            show(*opened.project.calibration->graph, &opened.project, {});
            return Status::Done;
        }
        source = {opened.project.modelPath, opened.project.importOptions};
    }
    if (!arguments.asSaved) {
        show(*loadModel(source).graph, nullptr, {});
        return Status::Done;
    }
    const Model model = importModel(source.path, source.importOptions);
    showSaved(model, arguments.json);
    refuseIfErrors(pathToText(source.path) + ": the model cannot be converted", model.problems);
    return Status::Done;
}

} // namespace binpoint::cli
