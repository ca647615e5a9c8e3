#include "model/graph/graph_text.h"

#include "model/graph/describe.h"

#include <fmt/ranges.h>

namespace binpoint {

std::string nodeText(const Graph& graph, NodeId id)
{
    const Node& node = graph[id];
    std::vector<std::string> operands;
    for (const NodeId input : node.inputs)
        operands.push_back(fmt::format("%{}", input));
    std::vector<std::string> settings;
    for (const auto& [name, value] : attributes(node))
        settings.push_back(name + ": " + value);
    if (node.loop >= 0)
        settings.push_back(fmt::format("loop: {}", node.loop));
    if (node.isIndex)
        settings.emplace_back("indices");
    if (node.inner)
        settings.emplace_back("inner");
    if (node.squared)
        settings.emplace_back("squared");
    const std::string name = node.name.empty() ? fmt::to_string(fmt::join(node.sources, "+")) : node.name;
    return fmt::format("%{} = {}({}) {} {:?}{}", id, operationName(node), fmt::join(operands, ", "),
                       node.shape.empty() ? "scalar" : describe(node.shape), name,
                       settings.empty() ? "" : fmt::format(" {{{}}}", fmt::join(settings, "; ")));
}

std::string graphText(const Graph& graph)
{
    std::string text;
    for (const Port& port : graph.inputs)
        text += fmt::format("input {:?} = %{}\n", port.name, port.node);
    for (std::size_t i = 0; i < graph.loops.size(); ++i)
        text += fmt::format("loop {}: {} steps{}\n", i, graph.loops[i].steps,
                            graph.loops[i].backwards ? ", backwards" : "");
    for (NodeId id = 0; id < graph.size(); ++id)
        text += nodeText(graph, id) + "\n";
    for (const Port& port : graph.outputs)
        text += fmt::format("output {:?} = %{}\n", port.name, port.node);
    return text;
}

} // namespace binpoint
