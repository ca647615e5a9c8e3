#include "model/graph/channels.h"
#include "model/passes/each_pass.h"
#include "model/passes/editor.h"

#include <algorithm>
#include <cmath>

namespace binpoint::passes {
namespace {

/// Of the strongest channel's effect. It is far below what float32 resolves.
constexpr double negligible = 1e-9;
/// Kernels take channels in fours, so a count that was a multiple of four stays one.
constexpr int channelMultiple = 4;

/// A channel as a constant, and a measure of how far it can stray from that.
struct Channel {
    double value = 0;
    double reach = 1;
};

bool mixesChannels(const Node& node)
{
    return node.weights() && groupCount(node) == 1;
}

bool keepsChannelsApart(const Node& node, int channels)
{
    const auto* reduce = node.as<op::Reduce>();
    const bool spatialReduce =
        reduce && reduce->kind != op::Reduce::Kind::Sum && reduce->axes.first + reduce->axes.count < node.rank();
    return !node.shape.empty() && node.shape.back() == channels &&
           (isDepthwise(node) || spatialReduce || node.is<op::Pool, op::Reshape>());
}

/// The nodes from one that mixes channels to the next, if nothing else sees the channels in between.
std::vector<NodeId> chainFrom(const Editor& editor, NodeId first)
{
    std::vector<NodeId> chain{first};
    while (const std::optional<NodeId> next = editor.soleReader(chain.back())) {
        chain.push_back(*next);
        if (mixesChannels(editor[*next]))
            return chain;
        if (!keepsChannelsApart(editor[*next], editor[first].shape.back()))
            break;
    }
    return {};
}

double reachInto(const Node& node, Channel channel)
{
    return channel.reach + (readsPadding(node) ? std::abs(channel.value) : 0);
}

std::vector<Channel> passThrough(const Node& node, const std::vector<Channel>& inputs)
{
    const Weights& weights = *node.weights();
    std::vector<Channel> outputs;
    for (const float bias : weights.bias)
        outputs.push_back({bias, 0});
    forEachWeight(node, [&](int index, int output, int input) {
        outputs[output].value += weights.kernel.values[index] * inputs[input].value;
        outputs[output].reach += std::abs(weights.kernel.values[index]) * reachInto(node, inputs[input]);
    });
    for (Channel& channel : outputs)
        channel.value = std::clamp<double>(channel.value, node.clamp.low, node.clamp.high[0]);
    return outputs;
}

std::vector<bool> liveChannels(const Node& reader, const std::vector<Channel>& channels)
{
    std::vector<double> effects(channels.size());
    forEachWeight(reader, [&](int index, int, int input) {
        effects[input] = std::max(effects[input], std::abs(reader.weights()->kernel.values[index]) *
                                                      reachInto(reader, channels[input]));
    });
    const double threshold = negligible * std::ranges::max(effects);
    std::vector<bool> live;
    for (const double effect : effects)
        live.push_back(effect >= threshold);
    if (live.size() % channelMultiple == 0)
        while (std::ranges::count(live, true) % channelMultiple != 0)
            *std::find(live.begin(), live.end(), false) = true;
    return live;
}

void dropOutputs(Node& node, const std::vector<bool>& live, int count)
{
    if (const Weights* old = node.weights()) {
        Weights weights{{old->kernel.shape, {}}, {}};
        weights.kernel.shape.front() = count;
        forEachWeight(node, [&](int index, int output, int) {
            if (live[output])
                weights.kernel.values.push_back(old->kernel.values[index]);
        });
        for (std::size_t output = 0; output < live.size(); ++output)
            if (live[output])
                weights.bias.push_back(old->bias[output]);
        if (groupCount(node) > 1)
            std::get<op::Conv>(node.operation).groups = count;
        node.setWeights(std::move(weights));
    }
    node.shape.back() = count;
    if (node.is<op::Reshape>())
        node.operation = op::Reshape{node.shape};
}

void dropInputs(Node& node, const std::vector<bool>& live, int count, const std::vector<Channel>& channels)
{
    const Weights& old = *node.weights();
    Weights weights{{old.kernel.shape, {}}, old.bias};
    weights.kernel.shape.back() = count;
    forEachWeight(node, [&](int index, int output, int input) {
        if (live[input])
            weights.kernel.values.push_back(old.kernel.values[index]);
        else
            weights.bias[output] += static_cast<float>(old.kernel.values[index] * channels[input].value);
    });
    node.setWeights(std::move(weights));
}

bool dropAlong(Editor& editor, std::vector<NodeId> chain)
{
    Node& reader = editor[chain.back()];
    chain.pop_back();
    std::vector<Channel> channels(editor[chain[0]].weights()->kernel.shape.back());
    for (const NodeId id : chain)
        if (editor[id].weights())
            channels = passThrough(editor[id], channels);
    const std::vector<bool> live = liveChannels(reader, channels);
    const auto count = static_cast<int>(std::ranges::count(live, true));
    if (count == std::ssize(live))
        return false;
    for (const NodeId id : chain)
        dropOutputs(editor[id], live, count);
    dropInputs(reader, live, count, channels);
    return true;
}

} // namespace

void dropDeadChannels(Graph& graph)
{
    Editor editor(graph);
    // Dropping a layer's inputs can leave one of its outputs dead, and the other way round.
    for (bool dropped = true; dropped;) {
        dropped = false;
        for (const NodeId id : graph.layers())
            if (mixesChannels(graph[id]) && graph[id].loop < 0)
                if (std::vector<NodeId> chain = chainFrom(editor, id); !chain.empty())
                    dropped = dropAlong(editor, std::move(chain)) || dropped;
    }
}

} // namespace binpoint::passes
