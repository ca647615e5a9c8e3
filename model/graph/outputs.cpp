#include "model/graph/outputs.h"

namespace binpoint {

bool givesProbabilities(const Node& node)
{
    const auto* unary = node.as<op::Unary>();
    return node.is<op::Softmax>() ||
           (unary && (unary->curve.kind == Curve::Kind::Sigmoid || unary->curve.kind == Curve::Kind::HardSigmoid));
}

AxisSplit classLayout(const Graph& graph, const Port& output)
{
    const Node& node = graph[output.node];
    const auto* softmax = node.as<op::Softmax>();
    if (withoutOnes(node.shape).size() <= 1)
        return {1, node.size(), 1};
    if (softmax)
        return splitAt(node.shape, softmax->axes);
    const auto* transpose = node.as<op::Transpose>();
    const bool channelsFirst =
        output.channelAxis == 1 || (transpose && transpose->order == channelsFirstOrder(node.rank()));
    return splitAt(node.shape, {channelsFirst ? 1 : node.rank() - 1});
}

int namedClassCount(const Graph& graph)
{
    return std::max(classLayout(graph, graph.outputs[0]).length, 2);
}

bool mirrorsItsInput(const Graph& graph)
{
    constexpr int fewFeatures = 16; // as many classes as features is then no rare coincidence
    const Node& input = graph[graph.inputs[0].node];
    return input.size() > fewFeatures && !graph.outputs.empty() && graph[graph.outputs[0].node].shape == input.shape;
}

} // namespace binpoint
