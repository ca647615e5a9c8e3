#include "model/graph/channels.h"

#include <algorithm>

namespace binpoint {

int groupCount(const Node& node)
{
    const auto* conv = node.as<op::Conv>();
    return conv ? conv->groups : 1;
}

bool isDepthwise(const Node& node)
{
    return node.is<op::Conv>() && groupCount(node) == node.shape.back() && node.weights()->kernel.shape.back() == 1;
}

bool readsPadding(const Node& node)
{
    const auto* conv = node.as<op::Conv>();
    return conv && std::ranges::any_of(conv->window, [](const WindowAxis& axis) {
               return axis.padBefore > 0 || axis.padAfter > 0 || axis.spread > 1;
           });
}

void scaleOutputChannels(Node& node, const std::vector<float>& factors)
{
    Weights weights = *node.weights();
    forEachWeight(node, [&](int index, int output, int) { weights.kernel.values[index] *= factors[output]; });
    std::ranges::transform(weights.bias, factors, weights.bias.begin(), std::multiplies{});
    node.setWeights(std::move(weights));
}

void scaleInputChannels(Node& node, const std::vector<float>& factors)
{
    Weights weights = *node.weights();
    forEachWeight(node,
                  [&](int index, int, int input) { weights.kernel.values[index] *= factors[input % factors.size()]; });
    node.setWeights(std::move(weights));
}

} // namespace binpoint
