#include "model/graph/state.h"
#include "model/passes/each_pass.h"
#include "model/sim/indexing.h"
#include "model/sim/kernels.h"

#include <algorithm>
#include <map>

namespace binpoint::passes {
namespace {

// Exporters stack all of a model's states in one tensor, such as every layer's h and c. Apart, each gets a format of
// its own, and the slices and concatenations that did the stacking are no longer needed.

/// Some of a node's elements.
struct Selection {
    NodeId node = 0;
    std::vector<int> elements;
};

Selection wholeOf(const Graph& graph, NodeId id)
{
    return {id, identityOrder(graph[id].size())};
}

/// The same values in one of the node's operands, if it only moves them from there.
std::optional<Selection> inOperand(const Graph& graph, Selection selection)
{
    const NodeId id = selection.node;
    const Node& node = graph[id];
    if (node.loop >= 0 || node.inputs.empty())
        return std::nullopt;
    selection.node = node.inputs[0];
    if (isPlainCopy(node) || node.is<op::Reshape>())
        return selection;
    if (const std::optional<StridedView> view = stridedView(graph, id)) {
        selection.elements = permuted(view->elements(), selection.elements);
        return selection;
    }
    if (const auto* gather = node.as<op::Gather>(); gather && graph[node.inputs[1]].is<op::Constant>()) {
        const std::vector<float>& indices = *graph[node.inputs[1]].as<op::Constant>()->values;
        const AxisSplit split = splitAt(graph[selection.node].shape, {gather->axis});
        const int count = static_cast<int>(indices.size());
        for (int& element : selection.elements) {
            const int row = element / split.inner;
            element = (row / count * split.length + gatherIndex(indices[row % count], split.length)) * split.inner +
                      element % split.inner;
        }
        return selection;
    }
    if (!node.is<op::Concat>())
        return std::nullopt;
    const std::vector<int> offsets = concatOffsets(graph, id);
    const auto operand =
        std::ranges::upper_bound(offsets, selection.elements[0] % offsets.back()) - offsets.begin() - 1;
    const int length = offsets[operand + 1] - offsets[operand];
    for (int& element : selection.elements) {
        const int place = element % offsets.back() - offsets[operand];
        if (place < 0 || place >= length)
            return std::nullopt;
        element = element / offsets.back() * length + place;
    }
    selection.node = node.inputs[operand];
    return selection;
}

class StateSplitter {
public:
    StateSplitter(Graph& graph, NodeId state) : m_graph(graph), m_state(state) {}

    void run() &&
    {
        findParts();
        std::map<NodeId, NodeId> sources = partsInUse();
        if (sources.contains(m_state))
            sources = {{m_state, sources.at(m_state)}};
        std::map<NodeId, NodeId> stateOf;
        for (const auto& [part, source] : sources) {
            if (!stateOf.contains(source))
                stateOf[source] = addState(part, source, sources.size() > 1);
            Node& node = m_graph[part];
            node.operation = op::Reshape{node.shape};
            node.inputs = {stateOf[source]};
            node.inner = m_graph[source].inner;
            if (node.shape == m_graph[source].shape)
                bypass(part);
        }
    }

private:
    void findParts()
    {
        std::vector<bool> holdsSome(m_graph.size());
        holdsSome[m_state] = true;
        m_parts[m_state] = wholeOf(m_graph, m_state).elements;
        for (NodeId id = 0; id < m_graph.size(); ++id) {
            const Node& node = m_graph[id];
            const bool moves =
                isPlainCopy(node) || (factsOf(node).effect == Effect::Moves && !node.is<op::CallState>());
            if (!moves || std::ranges::none_of(node.inputs, [&](NodeId input) { return holdsSome[input]; }))
                continue;
            holdsSome[id] = true;
            std::optional<Selection> selection = wholeOf(m_graph, id);
            while (selection && !m_parts.contains(selection->node))
                selection = inOperand(m_graph, std::move(*selection));
            if (selection) {
                m_parts[id] = permuted(m_parts.at(selection->node), selection->elements);
                m_wholes[id] = selection->node;
            }
        }
    }

    /// The earliest node that is, whole and in order, the part's next value.
    std::optional<NodeId> sourceOf(NodeId part) const
    {
        std::optional<NodeId> source;
        for (std::optional selection = Selection{m_graph[m_state].inputs[0], m_parts.at(part)}; selection;
             selection = inOperand(m_graph, std::move(*selection)))
            if (std::ssize(selection->elements) == m_graph[selection->node].size() &&
                selection->elements == identityOrder(m_graph[selection->node].size()))
                source = selection->node;
        return source;
    }

    /// With the source of each: the smallest parts that have one, of those that the outputs depend on.
    std::map<NodeId, NodeId> partsInUse() const
    {
        std::map<NodeId, NodeId> sources;
        std::vector<bool> seen(m_graph.size());
        std::vector<NodeId> pending;
        for (const Port& port : m_graph.outputs)
            pending.push_back(port.node);
        while (!pending.empty()) {
            const NodeId id = pending.back();
            pending.pop_back();
            if (seen[id])
                continue;
            seen[id] = true;
            if (!m_parts.contains(id))
                pending.insert(pending.end(), m_graph[id].inputs.begin(), m_graph[id].inputs.end());
            else if (const std::optional<NodeId> source = sourceOf(id))
                pending.push_back(sources[id] = *source);
            else
                pending.push_back(m_wholes.at(id));
        }
        return sources;
    }

    NodeId addState(NodeId part, NodeId source, bool isOneOfSeveral)
    {
        Node state = m_graph[m_state];
        state.shape = m_graph[source].shape;
        state.operation = op::CallState{state.shape};
        state.inner = m_graph[source].inner;
        state.inputs = {source};
        if (m_graph[part].fileScale)
            state.fileScale = m_graph[part].fileScale;
        if (isOneOfSeveral)
            state.part = m_graph[source].part.empty() ? "part" : m_graph[source].part;
        // These are written anew before a state could read what they held in the call before.
        if (m_graph[source].is<op::Input, op::Constant, op::CallState>() || m_parts.contains(source))
            state.inputs = {append({.operation = op::Unary{},
                                    .inputs = {source},
                                    .shape = state.shape,
                                    .sources = state.sources,
                                    .part = "next"})};
        return append(std::move(state));
    }

    NodeId append(Node node)
    {
        m_graph.nodes.push_back(std::move(node));
        return m_graph.size() - 1;
    }

    /// Another state's next value must stay a computed node.
    void bypass(NodeId part)
    {
        const NodeId state = m_graph[part].inputs[0];
        for (Node& node : m_graph.nodes)
            if (!node.is<op::CallState>())
                std::ranges::replace(node.inputs, part, state);
    }

    Graph& m_graph;
    NodeId m_state;
    std::map<NodeId, std::vector<int>> m_parts; ///< the nodes that hold nothing but the state's elements, and which
    std::map<NodeId, NodeId> m_wholes;          ///< for each of them, the part that it is taken from
};

} // namespace

void splitStates(Graph& graph)
{
    for (NodeId id = 0, end = graph.size(); id < end; ++id)
        if (graph[id].is<op::CallState>())
            StateSplitter(graph, id).run();
}

} // namespace binpoint::passes
