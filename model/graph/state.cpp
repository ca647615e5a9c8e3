#include "model/graph/state.h"

#include "model/base/disjoint_sets.h"

#include <algorithm>

namespace binpoint {

bool isPlainCopy(const Node& node)
{
    const auto* unary = node.as<op::Unary>();
    return unary && unary->curve == Curve{} && !node.clamp.active();
}

std::vector<std::vector<NodeId>> stateGroups(const Graph& graph)
{
    if (!graph.isStateful())
        return {};
    const auto moves = [&](NodeId id) {
        return graph[id].loop < 0 &&
               (isPlainCopy(graph[id]) || graph[id].is<op::Reshape, op::Transpose, op::Slice, op::Concat>());
    };
    std::vector<bool> holdsState(graph.size());
    for (NodeId id = 0; id < graph.size(); ++id)
        holdsState[id] =
            graph[id].is<op::CallState>() ||
            (moves(id) && std::ranges::any_of(graph[id].inputs, [&](NodeId input) { return holdsState[input]; }));

    DisjointSets sets(graph.size());
    std::vector<bool> isMember(graph.size());
    const auto joinOperands = [&](NodeId id) {
        for (const NodeId input : graph[id].inputs)
            if (!graph[input].is<op::Input, op::Constant>() && !graph[input].isIndex && !graph.isOutput(input)) {
                sets.join(id, input);
                isMember[input] = true;
            }
    };
    for (NodeId id = 0; id < graph.size(); ++id)
        if (graph[id].is<op::CallState>())
            joinOperands(id);
    // A concatenation of new values alone leaves them their own formats.
    for (NodeId id = graph.size() - 1; id >= 0; --id)
        if (isMember[id] && moves(id) && (holdsState[id] || !graph[id].is<op::Concat>()))
            joinOperands(id);
    std::vector<std::vector<NodeId>> groups = sets.all();
    std::erase_if(groups, [](const std::vector<NodeId>& group) { return group.size() < 2; });
    return groups;
}

std::vector<NodeId> feedbackOf(const Graph& graph, NodeId state, const std::function<bool(const Node&)>& passes)
{
    const auto reached = [&](NodeId start, const auto& neighboursOf) {
        std::vector<bool> seen(graph.size());
        seen[start] = true;
        for (std::vector<NodeId> pending{start}; !pending.empty();) {
            const NodeId id = pending.back();
            pending.pop_back();
            for (const NodeId other : neighboursOf(id))
                if (!seen[other] && !graph[other].is<op::CallState>() && (!passes || passes(graph[other]))) {
                    seen[other] = true;
                    pending.push_back(other);
                }
        }
        return seen;
    };
    const std::vector<std::vector<NodeId>> readers = graph.readers();
    const NodeId next = graph[state].inputs[0];
    const std::vector<bool> after = reached(
        state, [&](NodeId id) -> auto& { return readers[id]; });
    const std::vector<bool> before = reached(
        next, [&](NodeId id) -> auto& { return graph[id].inputs; });
    std::vector<NodeId> nodes;
    for (NodeId id = 0; id < graph.size() && after[next]; ++id)
        if (id == state || (after[id] && before[id]))
            nodes.push_back(id);
    return nodes;
}

std::vector<bool> accumulatingNodes(const Graph& graph)
{
    const auto adds = [](const Node& node) {
        const auto* binary = node.as<op::Binary>();
        return binary && (binary->kind == op::Binary::Kind::Add || binary->kind == op::Binary::Kind::Subtract);
    };
    const auto passes = [](const Node& node) {
        return isPlainCopy(node) ||
               node.is<op::Binary, op::LoopState, op::Reshape, op::Transpose, op::Slice, op::Concat>();
    };
    std::vector<bool> accumulates(graph.size());
    for (NodeId state = 0; state < graph.size(); ++state) {
        if (!graph[state].is<op::CallState>() || !passes(graph[graph[state].inputs[0]]))
            continue;
        const std::vector<NodeId> nodes = feedbackOf(graph, state, passes);
        if (std::ranges::any_of(nodes, [&](NodeId id) { return adds(graph[id]); }))
            for (const NodeId id : nodes)
                accumulates[id] = true;
    }
    return accumulates;
}

} // namespace binpoint
