#include "model/graph/channels.h"
#include "model/graph/operation_facts.h"
#include "model/graph/state.h"
#include "model/passes/each_pass.h"

#include <algorithm>

// A recurrent cell that was written by hand arrives as layers that share their weights and feed each other through
// gates. Its rounding errors add up from step to step, as in a built-in cell.

namespace binpoint::passes {
namespace {

bool isGate(const Node& node)
{
    const auto* unary = node.as<op::Unary>();
    return unary && (unary->curve.kind == Curve::Kind::Sigmoid || unary->curve.kind == Curve::Kind::HardSigmoid ||
                     unary->curve.kind == Curve::Kind::Tanh);
}

/// The nodes that lie on a path from one of the layers to another.
std::vector<NodeId> between(const Graph& graph, const std::vector<NodeId>& layers)
{
    std::vector<bool> after(graph.size());
    std::vector<bool> before(graph.size());
    for (const NodeId id : layers)
        after[id] = before[id] = true;
    for (NodeId id = layers.front(); id <= layers.back(); ++id)
        after[id] = after[id] || std::ranges::any_of(graph[id].inputs, [&](NodeId input) { return after[input]; });
    std::vector<NodeId> nodes;
    for (NodeId id = layers.back(); id >= layers.front(); --id) {
        for (const NodeId input : graph[id].inputs)
            before[input] = before[input] || before[id];
        if (before[id] && after[id])
            nodes.push_back(id);
    }
    return nodes;
}

bool worksWithinStep(const Node& node)
{
    return factsOf(node).byElement || node.is<op::Slice, op::Reshape>();
}

/// A state that is only shifted gathers no error, and one that runs through a whole network is left to calibration.
void markFeedback(Graph& graph, const std::vector<NodeId>& nodes)
{
    const auto any = [&](auto holds) {
        return std::ranges::any_of(nodes, [&](NodeId id) { return holds(graph[id]); });
    };
    const bool computes =
        any([](const Node& node) { return factsOf(node).effect == Effect::Computes && !isPlainCopy(node); });
    if (!computes || (!any(isGate) && any([](const Node& node) { return node.weights() != nullptr; })))
        return;
    for (const NodeId id : nodes) {
        graph[id].inner = true;
        for (const NodeId input : graph[id].inputs)
            graph[input].inner |= graph[id].is<op::Binary>() && !graph[input].is<op::Input, op::Constant>();
    }
}

} // namespace

void markUnrolledCells(Graph& graph)
{
    constexpr std::size_t fewestSteps = 3;
    std::vector<bool> inside(graph.size());
    for (const std::vector<NodeId>& layers : weightSharers(graph)) {
        if (layers.size() < fewestSteps || graph[layers.front()].loop >= 0)
            continue;
        const std::vector<NodeId> nodes = between(graph, layers);
        if (std::ranges::any_of(nodes, [&](NodeId id) { return isGate(graph[id]); }))
            for (const NodeId id : nodes)
                inside[id] = true;
    }
    for (NodeId id = 0; id < graph.size(); ++id)
        if (graph[id].is<op::CallState>())
            markFeedback(graph, feedbackOf(graph, id));
    // The last step's gates follow the last of those layers, and the inputs' products come from outside.
    for (NodeId id = 0; id < graph.size(); ++id)
        if (worksWithinStep(graph[id]))
            inside[id] =
                inside[id] || std::ranges::any_of(graph[id].inputs, [&](NodeId input) { return inside[input]; });
    for (NodeId id = graph.size() - 1; id >= 0; --id) {
        if (inside[id] && worksWithinStep(graph[id]))
            for (const NodeId input : graph[id].inputs)
                inside[input] = !graph[input].is<op::Input, op::Constant>();
        graph[id].inner = graph[id].inner || inside[id];
    }
}

} // namespace binpoint::passes
