#include "model/passes/each_pass.h"

#include <algorithm>

namespace binpoint::passes {
namespace {

std::vector<NodeId> liveNodes(const Graph& graph)
{
    std::vector<NodeId> live;
    std::vector<bool> seen(graph.size());
    const auto reach = [&](NodeId id) {
        if (!seen[id])
            live.push_back(id);
        seen[id] = true;
    };
    for (const auto* ports : {&graph.inputs, &graph.outputs})
        for (const Port& port : *ports)
            reach(port.node);
    for (std::size_t next = 0; next < live.size();)
        std::ranges::for_each(graph[live[next++]].inputs, reach);
    return live;
}

/// By node: the node that it stands before. A state takes no memory of its own before it is first read or replaced.
std::vector<NodeId> placesOf(const Graph& graph, const std::vector<NodeId>& live)
{
    std::vector<NodeId> places = identityOrder(graph.size());
    std::vector<NodeId> loopStarts(graph.loops.size(), graph.size());
    for (const NodeId id : live)
        if (graph[id].loop >= 0)
            loopStarts[graph[id].loop] = std::min(loopStarts[graph[id].loop], id);
    const auto outsideLoop = [&](NodeId id) { return graph[id].loop < 0 ? id : loopStarts[graph[id].loop]; };
    for (const NodeId id : live)
        if (graph[id].is<op::CallState>())
            places[id] = outsideLoop(graph[id].inputs[0]);
    for (const NodeId id : live)
        for (const NodeId input : graph[id].inputs)
            if (graph[input].is<op::CallState>())
                places[input] = std::min(places[input], outsideLoop(id));
    return places;
}

} // namespace

void dropDeadNodes(Graph& graph)
{
    std::vector<NodeId> live = liveNodes(graph);
    const std::vector<NodeId> places = placesOf(graph, live);
    std::ranges::sort(live, {}, [&](NodeId id) {
        const Node& node = graph[id];
        return std::tuple(node.is<op::Input>()      ? 0
                          : node.is<op::Constant>() ? 1
                                                    : 2,
                          places[id], !node.is<op::CallState>(), id);
    });
    std::vector<NodeId> newId(graph.size());
    for (NodeId i = 0; i < std::ssize(live); ++i)
        newId[live[i]] = i;

    Graph result{.inputs = graph.inputs, .outputs = graph.outputs};
    int lastLoop = -1;
    for (const NodeId id : live) {
        Node& node = result.nodes.emplace_back(std::move(graph[id]));
        for (NodeId& input : node.inputs)
            input = newId[input];
        if (node.loop < 0)
            continue;
        if (node.loop != lastLoop)
            result.loops.push_back(graph.loops[node.loop]);
        lastLoop = node.loop;
        node.loop = static_cast<int>(result.loops.size()) - 1;
    }
    for (auto* ports : {&result.inputs, &result.outputs})
        for (Port& port : *ports)
            port.node = newId[port.node];
    graph = std::move(result);
}

} // namespace binpoint::passes
