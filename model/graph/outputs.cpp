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
    if (const std::optional<NodeId> ranking = rankingBehind(graph, output.node))
        return splitAt(graph[graph[*ranking].inputs[0]].shape, {graph[*ranking].as<op::TopK>()->axis});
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

int decidingOutput(const Graph& graph)
{
    const Node& first = graph[computingNode(graph, graph.outputs[0].node)];
    for (int output = 1; first.is<op::TopK>() && !first.isIndex && output < std::ssize(graph.outputs); ++output)
        if (const std::optional<NodeId> ranking = rankingBehind(graph, graph.outputs[output].node);
            ranking && graph[*ranking].inputs == first.inputs)
            return output;
    return 0;
}

int namedClassCount(const Graph& graph)
{
    return std::max(classLayout(graph, graph.outputs[decidingOutput(graph)]).length, 2);
}

bool mirrorsItsInput(const Graph& graph)
{
    constexpr int fewFeatures = 16; // as many classes as features is then no rare coincidence
    const Node& input = graph[graph.inputs[0].node];
    return input.size() > fewFeatures && !graph.outputs.empty() && graph[graph.outputs[0].node].shape == input.shape;
}

} // namespace binpoint
