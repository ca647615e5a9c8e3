#include "model/graph/channels.h"

#include <algorithm>
#include <map>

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
    return conv && (isPadded(conv->window) || isTransposed(conv->window));
}

std::vector<std::vector<NodeId>> weightSharers(const Graph& graph)
{
    const auto before = [](const std::vector<float>* a, const std::vector<float>* b) { return *a < *b; };
    std::map<const std::vector<float>*, std::vector<NodeId>, decltype(before)> users;
    for (NodeId id = 0; id < graph.size(); ++id)
        if (const Weights* weights = graph[id].weights())
            users[&weights->kernel.values].push_back(id);
    std::vector<std::vector<NodeId>> sets;
    for (auto& [kernel, ids] : users)
        if (ids.size() > 1)
            sets.push_back(std::move(ids));
    return sets;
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

void shiftInputChannels(Node& node, const std::vector<float>& offsets)
{
    Weights weights = *node.weights();
    std::vector<double> bias(weights.bias.begin(), weights.bias.end());
    forEachWeight(node, [&](int index, int output, int input) {
        bias[output] += static_cast<double>(weights.kernel.values[index]) * offsets[input % offsets.size()];
    });
    weights.bias.assign(bias.begin(), bias.end());
    node.setWeights(std::move(weights));
}

} // namespace binpoint
