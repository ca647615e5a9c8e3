#include "model/graph/graph.h"

#include <algorithm>

namespace binpoint {

bool FileScale::isUsable() const
{
    constexpr float finest = 0x1p-58F;
    constexpr float coarsest = 0x1p38F;
    if (bits != 8 && bits != 16)
        return false;
    const int lowest = isSigned ? -(1 << (bits - 1)) : 0;
    return scale > finest && scale < coarsest && zeroPoint >= lowest && zeroPoint < lowest + (1 << bits);
}

const Weights* Node::weights() const
{
    if (const auto* conv = as<op::Conv>())
        return conv->weights.get();
    if (const auto* dense = as<op::Dense>())
        return dense->weights.get();
    return nullptr;
}

void Node::setWeights(Weights weights)
{
    auto shared = std::make_shared<const Weights>(std::move(weights));
    if (auto* conv = std::get_if<op::Conv>(&operation))
        conv->weights = std::move(shared);
    else
        std::get<op::Dense>(operation).weights = std::move(shared);
}

std::vector<std::vector<NodeId>> Graph::readers() const
{
    std::vector<std::vector<NodeId>> result(nodes.size());
    for (NodeId id = 0; id < size(); ++id)
        for (const NodeId input : nodes[id].inputs)
            result[input].push_back(id);
    return result;
}

bool Graph::isOutput(NodeId id) const
{
    return std::ranges::find(outputs, id, &Port::node) != outputs.end();
}

bool Graph::isStateful() const
{
    return std::ranges::any_of(nodes, [](const Node& node) { return node.is<op::CallState>(); });
}

bool Graph::isQuantized() const
{
    return std::ranges::any_of(nodes, [](const Node& node) { return node.fileScale && !node.is<op::Constant>(); });
}

int Graph::repeats(NodeId id) const
{
    return nodes[id].loop < 0 ? 1 : loops[nodes[id].loop].steps;
}

NodeId Graph::loopEnd(NodeId id) const
{
    NodeId end = id + 1;
    while (nodes[id].loop >= 0 && end < size() && nodes[end].loop == nodes[id].loop)
        ++end;
    return end;
}

std::vector<NodeId> Graph::layers() const
{
    std::vector<NodeId> result;
    for (NodeId id = 0; id < size(); ++id)
        if (!nodes[id].is<op::Constant>())
            result.push_back(id);
    return result;
}

std::optional<NodeId> Graph::find(std::string_view name) const
{
    std::optional<NodeId> lastFromIt;
    for (NodeId id = 0; id < size(); ++id) {
        const Node& node = nodes[id];
        if (node.is<op::Constant>())
            continue;
        if (node.name == name)
            return id;
        if (std::ranges::find(node.sources, name) == node.sources.end())
            continue;
        // A layer's change of layout is not its result, unless the layer is nothing else.
        if (!lastFromIt || !isLayoutChange(node) || isLayoutChange(nodes[*lastFromIt]))
            lastFromIt = id;
    }
    const auto output = std::ranges::find(outputs, name, &Port::name);
    return lastFromIt || output == outputs.end() ? lastFromIt : output->node;
}

const Node* spectrumBehind(const Graph& graph, NodeId input)
{
    std::vector<bool> reached(graph.size());
    reached[input] = true;
    for (NodeId id = input + 1; id < graph.size(); ++id) {
        const Node& node = graph[id];
        reached[id] = (node.frontEnd || isLayoutChange(node)) &&
                      std::ranges::any_of(node.inputs, [&](NodeId operand) { return reached[operand]; });
        if (reached[id] && node.is<op::Spectrum>())
            return &node;
    }
    return nullptr;
}

Node constantNode(Array array)
{
    auto values = std::make_shared<const std::vector<float>>(std::move(array.values));
    return {.operation = op::Constant{std::move(values)}, .shape = std::move(array.shape)};
}

bool isSquare(const Node& node)
{
    const auto* binary = node.as<op::Binary>();
    const auto* unary = node.as<op::Unary>();
    return (binary && binary->kind == op::Binary::Kind::Multiply && node.inputs[0] == node.inputs[1]) ||
           (unary && unary->curve == Curve{Curve::Kind::Power, 2});
}

bool isLayoutChange(const Node& node)
{
    return node.is<op::Reshape, op::Transpose>();
}

NodeId computingNode(const Graph& graph, NodeId id)
{
    while (isLayoutChange(graph[id]))
        id = graph[id].inputs[0];
    return id;
}

std::optional<NodeId> rankingBehind(const Graph& graph, NodeId id)
{
    while (graph[id].isIndex && !graph[id].is<op::TopK>() && !graph[id].inputs.empty()) {
        const std::vector<NodeId>& inputs = graph[id].inputs;
        id = graph[inputs.front()].isIndex ? inputs.front() : inputs.back();
    }
    return graph[id].isIndex && graph[id].is<op::TopK>() ? std::optional(id) : std::nullopt;
}

NodeId logitsOf(const Graph& graph, NodeId output)
{
    if (const std::optional<NodeId> ranking = rankingBehind(graph, output))
        return graph[*ranking].inputs[0];
    const NodeId id = computingNode(graph, output);
    return graph[id].is<op::Softmax>() ? graph[id].inputs[0] : output;
}

std::optional<StridedView> stridedView(const Graph& graph, NodeId id)
{
    const Node& node = graph[id];
    if (node.is<op::Reshape>())
        return plainView(node.shape);
    if (const auto* transpose = node.as<op::Transpose>())
        return transposedView(graph[node.inputs[0]].shape, transpose->order);
    if (node.is<op::Broadcast>())
        return broadcastView(graph[node.inputs[0]].shape, node.shape);
    if (const auto* slice = node.as<op::Slice>()) {
        StridedView view{node.shape, stridesOf(graph[node.inputs[0]].shape)};
        for (int axis = 0; axis < node.rank(); ++axis) {
            view.offset += slice->starts[axis] * view.strides[axis];
            view.strides[axis] *= node.shape[axis] > 1 ? slice->steps[axis] : 1;
        }
        return view;
    }
    return std::nullopt;
}

} // namespace binpoint
