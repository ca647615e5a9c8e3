#include "model/calibrate/equalize.h"

#include "model/base/disjoint_sets.h"
#include "model/base/overloaded.h"
#include "model/graph/channels.h"
#include "model/quant/profiles/profile.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

/// A channel that was nearly silent on the samples may not stay so.
constexpr double largestFactor = 16;
/// Unseen samples reach somewhat further than those that were measured.
constexpr double headroom = 1.05;

bool scalesWithItsInput(const Clamp& clamp, bool allowsCeiling)
{
    return (clamp.low == 0 || clamp.low == -unbounded) && (allowsCeiling || clamp.high[0] == unbounded);
}

/// Whether scaling the operands' channels scales the node's channels alike.
bool carriesFactors(const Graph& graph, const Node& node)
{
    if (node.shape.empty() || node.inputs.empty() || !scalesWithItsInput(node.clamp, false))
        return false;
    const int last = node.rank() - 1;
    const bool sameChannels = std::ranges::all_of(node.inputs, [&](NodeId input) {
        return graph[input].rank() > 0 && graph[input].shape.back() == node.shape.back();
    });
    using Kind = op::Binary::Kind;
    const bool leavesChannels = std::visit(
        Overloaded{[](const op::Pool&) { return true; }, [](const op::Pad&) { return true; },
                   [](const op::Reduce&) { return true; }, [](const op::Concat&) { return true; },
                   [&](const op::Slice& slice) { return slice.steps[last] == 1; },
                   [&](const op::Transpose& transpose) { return transpose.order[last] == last; },
                   [&](const op::Interpolate& interpolate) { return interpolate.axis != last; },
                   [](const op::Unary& unary) {
                       return unary.curve.kind == Curve::Kind::Identity || unary.curve.kind == Curve::Kind::LeakyRelu;
                   },
                   [](const op::Binary& binary) {
                       return binary.kind == Kind::Add || binary.kind == Kind::Subtract ||
                              binary.kind == Kind::Maximum || binary.kind == Kind::Minimum;
                   },
                   [](const auto&) { return false; }},
        node.operation);
    return node.is<op::Reshape>() || (sameChannels && leavesChannels && (!node.is<op::Pad>() || keepsValues(node)));
}

std::vector<bool> untouchable(const Graph& graph, const Choices& choices)
{
    std::vector<bool> result = sharesWeights(graph);
    for (const auto& [layer, format] : choices.overrides.weights)
        for (const NodeId id : weightedNodes(graph, layer))
            result[id] = true;
    for (NodeId id = 0; id < graph.size(); ++id)
        result[id] = result[id] || graph[id].loop >= 0;
    return result;
}

void rescale(Graph& graph, const ChannelSpace& space, const std::vector<float>& factors)
{
    for (const NodeId id : space.tensors) {
        Node& node = graph[id];
        if (!node.weights())
            continue;
        scaleOutputChannels(node, factors);
        if (std::vector<float>& ceilings = node.clamp.high; ceilings[0] != unbounded) {
            ceilings.resize(factors.size(), float{ceilings[0]});
            std::ranges::transform(ceilings, factors, ceilings.begin(), std::multiplies{});
        }
    }
    std::vector<float> inverses = factors;
    std::ranges::transform(factors, inverses.begin(), [](float factor) { return 1 / factor; });
    for (const NodeId id : space.readers)
        scaleInputChannels(graph[id], inverses);
}

/// The noise, as a share of the signal, in the best 8-bit format for the tensor times the gain.
double leastNoise(const TensorStatistics& tensor, double gain)
{
    double least = 1;
    QFormat format = tensor.candidates[0].format;
    for (int i = -1; i < 4; ++i) {
        format.fraction = tensor.candidates[0].format.fraction + i;
        const double scale = gain * headroom;
        const RangeEffect effect = effectOfRange(tensor.histogram, format.lowestReal() / scale,
                                                 format.highestReal() / scale, format.step() / gain);
        least = std::min(least, effect.signal > 0 ? effect.noise / effect.signal : 0);
    }
    return least;
}

} // namespace

std::vector<bool> sharesWeights(const Graph& graph)
{
    std::vector<bool> shares(graph.size());
    const auto before = [](const std::vector<float>* a, const std::vector<float>* b) { return *a < *b; };
    std::map<const std::vector<float>*, NodeId, decltype(before)> firstUser;
    for (NodeId id = 0; id < graph.size(); ++id)
        if (const Weights* weights = graph[id].weights())
            if (const auto [entry, isNew] = firstUser.try_emplace(&weights->kernel.values, id); !isNew)
                shares[id] = shares[entry->second] = true;
    return shares;
}

std::vector<ChannelSpace> channelSpaces(const Graph& graph, const Choices& choices)
{
    const bool allowsCeilings = rulesOf(choices.settings.profile)->allowsChannelCeilings();
    const std::vector<bool> fixedLayer = untouchable(graph, choices);
    std::vector<bool> fixedTensor = fixedLayer;
    for (const auto& [layer, format] : choices.overrides.outputs)
        if (const std::optional<NodeId> id = graph.find(layer))
            fixedTensor[*id] = true;
    for (const Port& port : graph.outputs)
        fixedTensor[port.node] = true;

    DisjointSets sets(graph.size());
    std::vector<bool> carries(graph.size());
    for (NodeId id = 0; id < graph.size(); ++id)
        if ((carries[id] = carriesFactors(graph, graph[id])))
            for (const NodeId input : graph[id].inputs)
                sets.join(id, input);

    const auto readers = graph.readers();
    std::vector<ChannelSpace> spaces;
    for (const std::vector<NodeId>& tensors : sets.all()) {
        if (!graph[tensors[0]].weights())
            continue;
        ChannelSpace space{graph[tensors[0]].shape.back(), tensors, {}};
        bool possible = true;
        for (const NodeId id : tensors) {
            const Node& node = graph[id];
            const bool makes =
                node.weights() && node.shape.back() == space.channels && scalesWithItsInput(node.clamp, allowsCeilings);
            possible =
                possible && !fixedTensor[id] && (makes || (carries[id] && node.shape.back() % space.channels == 0));
            std::ranges::copy_if(readers[id], std::back_inserter(space.readers),
                                 [&](NodeId reader) { return !carries[reader]; });
        }
        if (possible && std::ranges::all_of(space.readers, [&](NodeId reader) {
                return graph[reader].weights() && !fixedLayer[reader];
            }))
            spaces.push_back(std::move(space));
    }
    return spaces;
}

Graph withEvenChannels(Graph graph, const std::vector<ChannelSpace>& spaces,
                       const std::vector<TensorStatistics>& tensors, double strength)
{
    for (const ChannelSpace& space : spaces) {
        std::vector<double> shares(space.channels);
        for (const NodeId id : space.tensors) {
            const TensorStatistics& tensor = tensors[id];
            const double range = std::max(-tensor.histogram.min, tensor.histogram.max);
            for (std::size_t i = 0; range > 0 && i < tensor.channelMax.size(); ++i) {
                double& share = shares[i % shares.size()];
                share = std::max(share, std::max(-tensor.channelMin[i], tensor.channelMax[i]) / range);
            }
        }
        // A depthwise reader has a weight shift for each channel, so uneven factors cost its weights nothing.
        const bool costsNothing =
            std::ranges::all_of(space.readers, [&](NodeId reader) { return isDepthwise(graph[reader]); });
        const double power = costsNothing && strength > 0 ? (1 + strength) / 2 : strength;
        std::vector<float> factors;
        for (const double share : shares)
            factors.push_back(share == 0 ? 1 : static_cast<float>(std::min(std::pow(share, -power), largestFactor)));
        rescale(graph, space, factors);
    }
    return graph;
}

Graph withFilledRanges(Graph graph, const std::vector<ChannelSpace>& spaces,
                       const std::vector<TensorStatistics>& tensors)
{
    constexpr int stepsPerOctave = 16;
    for (const ChannelSpace& space : spaces) {
        std::pair<double, double> best{unbounded, 1};
        for (int step = -stepsPerOctave / 2; step < stepsPerOctave / 2; ++step) {
            const double gain = std::exp2(static_cast<double>(step) / stepsPerOctave);
            double noise = 0;
            for (const NodeId id : space.tensors)
                noise += keepsValues(graph[id]) ? 0 : leastNoise(tensors[id], gain);
            best = std::min(best, {noise, gain});
        }
        rescale(graph, space, std::vector(space.channels, static_cast<float>(best.second)));
    }
    return graph;
}

} // namespace binpoint
