#include "model/graph/graph_check.h"

#include "model/base/context.h"
#include "model/graph/operation_facts.h"
#include "model/graph/shape_rules.h"

#include <algorithm>

namespace binpoint {
namespace {

bool within(int value, std::ptrdiff_t count)
{
    return value >= 0 && value < count;
}

void checkOperands(const Graph& graph, NodeId id)
{
    const Node& node = graph[id];
    const int wanted = factsOf(node).operands;
    if (wanted == OperationFacts::anyCount ? node.inputs.empty() : std::ssize(node.inputs) != wanted)
        refuse("it has {} operands", node.inputs.size());
    const bool isState = node.is<op::LoopState, op::CallState>();
    for (const NodeId& input : node.inputs)
        if (!within(input, isState && &input == &node.inputs.back() ? graph.size() : id))
            refuse("its operand {} does not come before it", input);
    if (isState && graph[node.inputs.back()].shape != node.shape)
        refuse("it has the shape {}, and its next value {}", describe(node.shape),
               describe(graph[node.inputs.back()].shape));
    if (node.is<op::LoopState>() && graph[node.inputs.back()].loop != node.loop)
        refuse("its next value lies outside its loop");
}

void checkNode(const Graph& graph, NodeId id)
{
    const Node& node = graph[id];
    if (node.loop != -1 && !within(node.loop, std::ssize(graph.loops)))
        refuse("its loop {} does not exist", node.loop);
    if (node.loop < 0 && factsOf(node).effect == Effect::Recurs)
        refuse("it lies outside any loop");
    if (node.is<op::Conv, op::Dense>() ? !node.weights() : node.is<op::Constant>() && !node.as<op::Constant>()->values)
        refuse("its values are missing");
    checkOperands(graph, id);
    if (const Shape shape = resultShape(graph, node); shape != node.shape)
        refuse("it has the shape {}, but its operands give {}", describe(node.shape), describe(shape));
    if (node.clamp.high.size() != 1 && (!node.weights() || node.clamp.high.size() != node.weights()->bias.size()))
        refuse("it has {} ceilings", node.clamp.high.size());
    if (node.clamp.active() && !node.is<op::Conv, op::Dense, op::Binary, op::Unary>())
        refuse("it cannot have limits");
}

/// Constants may stand inside a loop's run until the passes have sorted them.
void checkLoops(const Graph& graph)
{
    for (const Loop& loop : graph.loops)
        if (loop.steps < 1)
            refuse("a loop has {} steps", loop.steps);
    std::vector<bool> begun(graph.loops.size());
    int current = -1;
    for (const Node& node : graph.nodes) {
        if (node.is<op::Input, op::Constant>() || node.loop == current)
            continue;
        current = node.loop;
        if (current >= 0 && begun[current])
            refuse("the nodes of loop {} are not neighbours", current);
        if (current >= 0)
            begun[current] = true;
    }
}

void checkPorts(const Graph& graph)
{
    for (const auto* ports : {&graph.inputs, &graph.outputs})
        for (const Port& port : *ports)
            if (!within(port.node, graph.size()) ||
                (port.channelAxis != -1 && !within(port.channelAxis, std::max(1, graph[port.node].rank()))))
                refuse("the port '{}' names node {} and axis {}", port.name, port.node, port.channelAxis);
    for (const Port& port : graph.inputs)
        if (!graph[port.node].is<op::Input>())
            refuse("the input '{}' names a node that is no Input", port.name);
}

} // namespace

std::optional<std::string> graphFault(const Graph& graph)
{
    try {
        for (NodeId id = 0; id < graph.size(); ++id)
            concerning(fmt::format("node {} ({} '{}')", id, factsOf(graph[id]).name, graph[id].name),
                       [&] { checkNode(graph, id); });
        checkLoops(graph);
        checkPorts(graph);
    } catch (const Error& error) {
        return error.what();
    }
    return std::nullopt;
}

} // namespace binpoint
