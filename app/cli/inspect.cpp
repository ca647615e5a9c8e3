#include "app/cli/console.h"
#include "app/cli/dump.h"
#include "app/cli/json.h"
#include "app/cli/loading.h"

#include <fmt/ranges.h>

namespace binpoint::cli {
namespace {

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
                                  {"supported", layer.supported}});
        rows.push_back({layer.name, layer.op + (layer.supported ? "" : " (unsupported)"),
                        shape ? describe(*shape) : "?", fmt::format("{}", fmt::join(inputs, ", "))});
    }
    if (json)
        print(QJsonObject{{"layers", layers}});
    else
        printTable(rows, 4);
}

QJsonArray portsJson(const Graph& graph, const std::vector<Port>& ports, const Project* project)
{
    QJsonArray array;
    for (const Port& port : ports) {
        QJsonObject object{{"name", toJson(port.name)},
                           {"layer", toJson(graph[port.node].name)},
                           {"shape", toJson(withoutBatch(graph[port.node].shape))}};
        if (project)
            object["format"] = toJson(project->plan.nodes[port.node].format.text());
        array.append(object);
    }
    return array;
}

void addPlan(QJsonObject& layer, const NodePlan& plan, const TensorStatistics& tensor)
{
    layer["format"] = toJson(plan.format.text());
    layer["pinned"] = plan.pinned;
    layer["rescaled"] = tensor.rescaled;
    layer["min"] = tensor.histogram.min;
    layer["max"] = tensor.histogram.max;
    QJsonArray candidates;
    for (const Score& score : tensor.candidates)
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

std::int64_t parameterCount(const Graph& graph)
{
    std::int64_t total = 0;
    for (const NodeId id : graph.layers())
        total += parameterCount(graph, id);
    return total;
}

void showLayersAsJson(const Graph& graph, const Project* project)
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
        layers.append(layer);
    }
    print(QJsonObject{{"layers", layers},
                      {"inputs", portsJson(graph, graph.inputs, project)},
                      {"outputs", portsJson(graph, graph.outputs, project)},
                      {"macs", toJson(macs(graph))},
                      {"parameters", toJson(parameterCount(graph))}});
}

void showLayersAsTable(const Graph& graph, const Project* project)
{
    std::vector<std::vector<std::string>> rows{{"layer", "op", "shape", "MACs", "parameters"}};
    if (project)
        rows[0].insert(rows[0].begin() + 3, {"format", "weights"});
    for (const NodeId id : graph.layers()) {
        const Node& node = graph[id];
        auto& row =
            rows.emplace_back(std::vector{node.name, summary(node), describe(withoutBatch(node.shape)),
                                          std::to_string(macs(graph, id)), std::to_string(parameterCount(graph, id))});
        if (!project)
            continue;
        const NodePlan& plan = project->plan.nodes[id];
        const char* mark = plan.pinned ? " pinned" : project->calibration->tensors[id].rescaled ? " rescaled" : "";
        row.insert(row.begin() + 3,
                   {plan.format.text() + mark, describe(plan.weights) + (plan.weightsPinned ? " pinned" : "")});
    }
    printTable(rows, project ? 5 : 3);
    print(fmt::format("\n{} layers, {} MACs, {} parameters", rows.size() - 1, macs(graph), parameterCount(graph)));
}

} // namespace

Status execute(const Subject& subject, const InspectArguments& arguments)
{
    if (arguments.dump) {
        dumpStages(subject, arguments.exported);
        return Status::Done;
    }
    const auto show = arguments.json ? showLayersAsJson : showLayersAsTable;
    Subject source = subject;
    if (isProjectFile(subject.path)) {
        const OpenedProject opened = openProject(subject.path, terminalProgress());
        tell(opened.notices);
        tell(opened.project.plan.problems);
        if (opened.project.calibration && !arguments.asSaved) {
            show(*opened.project.calibration->graph, &opened.project);
            return Status::Done;
        }
        source = {opened.project.modelPath, opened.project.inputShapes};
    }
    if (!arguments.asSaved) {
        show(*loadModel(source).graph, nullptr);
        return Status::Done;
    }
    const Model model = importModel(source.path, source.inputShapes);
    showSaved(model, arguments.json);
    refuseIfErrors(pathToText(source.path) + ": the model cannot be converted", model.problems);
    return Status::Done;
}

} // namespace binpoint::cli
