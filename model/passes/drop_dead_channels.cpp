#include "model/passes/drop_dead_channels.h"

#include "model/graph/channels.h"
#include "model/passes/editor.h"

#include <algorithm>
#include <cmath>

namespace binpoint::passes {
namespace {

/// Of the strongest channel's effect.
constexpr double withered = 1e-9;
/// Of the reader's largest result: about float32's rounding.
constexpr double negligible = 1e-7;
/// No format reaches further than this beyond the range that was measured.
constexpr double headroom = 4;
/// Kernels take channels in fours, so a count that was a multiple of four stays one.
constexpr int channelMultiple = 4;

/// A channel as a constant, and a bound on how far it can stray from that.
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

/// The channels that reach the chain's last node, if no element that enters its first is larger than `reach`.
std::vector<Channel> channelsAlong(const Editor& editor, const std::vector<NodeId>& chain, double reach)
{
    std::vector<Channel> channels(editor[chain[0]].weights()->kernel.shape.back(), {0, reach});
    for (std::size_t i = 0; i + 1 < chain.size(); ++i)
        if (editor[chain[i]].weights())
            channels = passThrough(editor[chain[i]], channels);
    return channels;
}

/// For each channel, the most that its straying adds to a result of the reader through one weight.
std::vector<double> effectsOn(const Node& reader, const std::vector<Channel>& channels)
{
    std::vector<double> effects(channels.size());
    forEachWeight(reader, [&](int index, int, int input) {
        effects[input] = std::max(effects[input], std::abs(reader.weights()->kernel.values[index]) *
                                                      reachInto(reader, channels[input]));
    });
    return effects;
}

std::vector<bool> unwitheredChannels(const Editor& editor, const std::vector<NodeId>& chain)
{
    const std::vector<double> effects = effectsOn(editor[chain.back()], channelsAlong(editor, chain, 1));
    const double threshold = withered * std::ranges::max(effects);
    std::vector<bool> live;
    for (const double effect : effects)
        live.push_back(effect >= threshold);
    return live;
}

std::vector<bool> liveChannels(const Editor& editor, const std::vector<NodeId>& chain,
                               const std::vector<Extent>& extents)
{
    const Node& reader = editor[chain.back()];
    const Shape& kernel = reader.weights()->kernel.shape;
    const auto taps = static_cast<double>(elementCount({kernel.begin() + 1, kernel.end() - 1}));
    const double entering = extents[editor[chain[0]].inputs[0]].largest;
    const std::vector<double> effects =
        effectsOn(reader, channelsAlong(editor, chain, headroom * (entering > 0 ? entering : 1)));
    std::vector<bool> live = unwitheredChannels(editor, chain);
    for (std::size_t i = 0; i < live.size(); ++i)
        live[i] = live[i] || effects[i] * taps > negligible * extents[chain.back()].largest;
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

bool dropAlong(Editor& editor, std::vector<NodeId> chain, const std::vector<Extent>& extents)
{
    const std::vector<bool> live = liveChannels(editor, chain, extents);
    const auto count = static_cast<int>(std::ranges::count(live, true));
    if (count == std::ssize(live))
        return false;
    const std::vector<Channel> channels = channelsAlong(editor, chain, 1);
    Node& reader = editor[chain.back()];
    chain.pop_back();
    for (const NodeId id : chain)
        dropOutputs(editor[id], live, count);
    dropInputs(reader, live, count, channels);
    return true;
}

std::vector<std::vector<NodeId>> chainsOf(const Graph& graph, const Editor& editor)
{
    std::vector<std::vector<NodeId>> chains;
    for (const NodeId id : graph.layers())
        if (mixesChannels(graph[id]) && graph[id].loop < 0)
            if (std::vector<NodeId> chain = chainFrom(editor, id); !chain.empty())
                chains.push_back(std::move(chain));
    return chains;
}

} // namespace

bool hasWitheredChannels(const Graph& graph)
{
    Graph copy = graph;
    const Editor editor(copy);
    return std::ranges::any_of(chainsOf(graph, editor), [&](const std::vector<NodeId>& chain) {
        return std::ranges::count(unwitheredChannels(editor, chain), false) > 0;
    });
}

void dropDeadChannels(Graph& graph, const std::vector<Extent>& extents)
{
    Editor editor(graph);
    const std::vector<std::vector<NodeId>> chains = chainsOf(graph, editor);
    // Dropping a layer's inputs can leave one of its outputs dead, and the other way round.
    for (bool dropped = true; dropped;) {
        dropped = false;
        for (const std::vector<NodeId>& chain : chains)
            dropped = dropAlong(editor, chain, extents) || dropped;
    }
}

} // namespace binpoint::passes
