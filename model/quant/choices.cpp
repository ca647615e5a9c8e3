#include "model/quant/choices.h"

#include "model/base/audience.h"

#include <algorithm>

namespace binpoint {
namespace {

/// Whether a port's format is the node's: the same tensor, or a reshape of it.
bool showsNode(const Graph& graph, const Port& port, NodeId id)
{
    NodeId shown = port.node;
    while (shown != id && isLayoutChange(graph[shown]))
        shown = graph[shown].inputs[0];
    return shown == id;
}

/// Quick to tell, where Graph::find is not.
bool mayName(const Node& node, const std::string& layer)
{
    return node.name == layer || std::ranges::count(node.sources, layer) > 0;
}

} // namespace

NodeId findLayer(const Graph& graph, const std::string& layer)
{
    const std::optional<NodeId> id = graph.find(layer);
    if (!id)
        refuse("the model has no layer named '{}'; {} lists the names", layer, advice("`inspect`", "Layers"));
    return *id;
}

Choices withOutputFormat(Choices choices, const Graph& graph, const std::string& layer, std::optional<QFormat> format)
{
    if (!format && choices.overrides.outputs.erase(layer) > 0 && !graph.find(layer))
        return choices;
    const NodeId id = findLayer(graph, layer);
    const auto namesNode = [&](const auto& entry) {
        return mayName(graph[id], entry.first) && graph.find(entry.first) == id;
    };
    std::erase_if(choices.overrides.outputs, namesNode);
    std::erase_if(choices.tuning.outputs, namesNode);
    for (const auto* ports : {&graph.inputs, &graph.outputs})
        for (const Port& port : *ports)
            if (showsNode(graph, port, id))
                choices.interface.erase(port.name);
    if (format)
        choices.overrides.outputs[layer] = *format;
    return choices;
}

Choices withWeightFormat(Choices choices, const Graph& graph, const std::string& layer, std::optional<QFormat> format)
{
    choices.overrides.channelShifts.erase(layer);
    if (!format && choices.overrides.weights.erase(layer) > 0 && weightedNodes(graph, layer).empty())
        return choices;
    findLayer(graph, layer);
    const std::vector<NodeId> ids = weightedNodes(graph, layer);
    if (ids.empty())
        refuse("layer '{}' has no weights", layer);
    if (format && !format->isSigned)
        refuse("layer '{}': weights are signed, so they cannot be {}", layer, format->text());
    if (format && !format->isPlain())
        refuse("layer '{}': weights can only be pinned to a Q format, not to {}", layer, format->text());
    if (format && format->bits > 16)
        refuse("layer '{}': weights have 4, 8 or 16 bits, so they cannot be {}", layer, format->text());
    const auto namesThem = [&](const auto& entry) {
        return mayName(graph[ids.front()], entry.first) && weightedNodes(graph, entry.first) == ids;
    };
    std::erase_if(choices.overrides.weights, namesThem);
    std::erase_if(choices.overrides.channelShifts, namesThem);
    for (const NodeId id : ids)
        choices.tuning.weightBits.erase(graph[id].name);
    if (format)
        choices.overrides.weights[layer] = *format;
    return choices;
}

Choices withChannelFormats(Choices choices, const Graph& graph, NodeId id, const NodePlan& plan)
{
    const std::string& layer = graph[id].name;
    const QFormat widest = widestFormat(plan.weights);
    choices = withWeightFormat(std::move(choices), graph, layer, widest);
    const WeightFormat plain = plainFormats(plan.weights);
    if (!plan.weightsUseLowest || !plan.weights.scales.empty())
        for (const int fraction : plain.fractions)
            choices.overrides.channelShifts[layer].push_back(fraction - widest.fraction);
    return choices;
}

} // namespace binpoint
