#include "codegen/c/stream/flow.h"

#include "model/graph/operation_facts.h"

#include <algorithm>

namespace binpoint::c {
namespace {

/// The first axis that is neither the batch nor the channels.
int timeAxisOf(const Graph& graph, const Port& port)
{
    const Shape& shape = graph[port.node].shape;
    const int rank = static_cast<int>(shape.size());
    for (int axis = rank > 1 ? 1 : 0; axis < rank; ++axis)
        if (shape[axis] > 1 &&
            (rank < 3 || axis != resolveAxis(port.channelAxis, rank) || withoutOnes(shape).size() == 1))
            return axis;
    refuse("input '{}' has no axis of time to stream along", port.name);
}

/// Each reason for which it gives no flow is an Error.
class FlowFinder {
public:
    FlowFinder(const Graph& graph, const Flows& flows, NodeId id)
        : m_graph(graph), m_flows(flows.byNode), m_id(id), m_node(graph[id])
    {
    }

    std::optional<Flow> flow() const
    {
        if (m_node.loop >= 0 || m_node.is<op::CallState>())
            refuse("it is recurrent, so each row depends on where the window starts");
        Flow flow = ofOperands();
        const int before = flow.axis;
        flow.axis = ownAxis(before);
        flow.window = flow.axis == before && !m_node.is<op::Reshape>() ? windowAlong(before) : WindowAxis{};
        const WindowAxis& window = flow.window;
        if (flow.hop % window.stride != 0)
            refuse("its stride of {} does not divide the {} row(s) that a hop brings it", window.stride, flow.hop);
        flow.hop /= window.stride;
        flow.steadyFrom = (std::max(flow.steadyFrom + window.padBefore, 0) + window.stride - 1) / window.stride;
        const int room = flow.steadyTo + window.padBefore - spanOf(window);
        flow.steadyTo = room < 0 ? 0 : std::min(room / window.stride + 1, m_node.shape[flow.axis]);
        if (m_node.shape[flow.axis] <= flow.hop)
            return std::nullopt; // all of it is new anyway
        if (flow.steadyTo - flow.steadyFrom <= flow.hop)
            refuse("padding reaches too far into its rows");
        return flow;
    }

private:
    Flow ofOperands() const
    {
        std::optional<Flow> all;
        for (const NodeId input : m_node.inputs) {
            const std::optional<Flow>& own = m_flows[input];
            if (!own && !m_graph[input].is<op::Constant>())
                refuse("it reads '{}', which depends on the whole window", m_graph[input].name);
            if (!own)
                continue;
            if (all && (all->axis != own->axis || all->hop != own->hop))
                refuse("its operands do not move alike");
            all = Flow{own->axis, own->hop, std::max(all.value_or(*own).steadyFrom, own->steadyFrom),
                       std::min(all.value_or(*own).steadyTo, own->steadyTo)};
        }
        for (const NodeId& input : m_node.inputs) {
            const bool isIndices = m_node.is<op::Gather>() && &input == &m_node.inputs.back();
            if (isIndices ? m_flows[input].has_value()
                          : !m_flows[input] && !(m_node.is<op::Binary>() && m_graph[input].shape[all->axis] == 1))
                refuse("what it does to a row depends on that row's place in the window");
        }
        return *all;
    }

    int ownAxis(int axis) const
    {
        const Shape& operand = m_graph[m_node.inputs[0]].shape;
        if (const auto* transpose = m_node.as<op::Transpose>())
            return inverseOrder(transpose->order)[axis];
        if (!m_node.is<op::Reshape>())
            return axis;
        for (int own = 0; own < m_node.rank(); ++own)
            if (m_node.shape[own] == operand[axis] &&
                splitAt(m_node.shape, {own}).outer == splitAt(operand, {axis}).outer)
                return own;
        refuse("it merges the axis of time with another");
    }

    WindowAxis windowAlong(int axis) const
    {
        std::optional<WindowAxis> window;
        for (int operand = 0; operand < std::ssize(m_node.inputs); ++operand)
            if (m_flows[m_node.inputs[operand]] && !(window = rowsNeeded(m_graph, m_id, operand, axis)))
                refuse("each of its results needs the whole window");
        if (window->spread > 1 || (m_node.is<op::Pad>() && *window != WindowAxis{}) ||
            std::max(window->padBefore, window->padAfter) >= spanOf(*window))
            refuse("it adds rows of its own");
        return *window;
    }

    const Graph& m_graph;
    const std::vector<std::optional<Flow>>& m_flows;
    NodeId m_id;
    const Node& m_node;
};

} // namespace

Flows flowsOf(const Graph& graph, int hop)
{
    if (graph.inputs.size() != 1)
        refuse("only a model with one input can stream, and this has {}", graph.inputs.size());
    const Port& port = graph.inputs[0];
    const int axis = timeAxisOf(graph, port);
    const int length = graph[port.node].shape[axis];
    if (hop < 1 || hop > length)
        refuse("a hop has 1 to {} steps, since input '{}' has so many; not {}", length, port.name, hop);
    Flows flows{std::vector<std::optional<Flow>>(graph.size())};
    flows.byNode[port.node] = Flow{axis, hop, 0, length};
    for (NodeId id = 0; id < graph.size(); ++id) {
        try {
            if (std::ranges::any_of(graph[id].inputs, [&](NodeId input) { return flows.byNode[input].has_value(); }))
                flows.byNode[id] = FlowFinder(graph, flows, id).flow();
        } catch (const Error& reason) {
            flows.notices.push_back(
                {Problem::Severity::Notice, graph[id].name,
                 fmt::format("each push computes it again, with the layers after it: {}", reason.what())});
        }
    }
    return flows;
}

} // namespace binpoint::c
