#include "model/calibrate/equalize.h"

#include "model/graph/channels.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

/// A channel that was nearly silent on the samples may not stay so.
constexpr double largestFactor = 16;
/// Unseen samples reach somewhat further than those that were measured.
constexpr double headroom = 1.05;
/// And a few of them much further: the more, the fewer values each channel has shown.
constexpr double surprise = 1.4;

double chanceOfSurprise(const TensorStatistics& tensor)
{
    const double valuesEach =
        static_cast<double>(tensor.histogram.total()) / static_cast<double>(tensor.channelMax.size());
    return std::min(0.1, 200 / valuesEach);
}

void scaleConstant(Node& node, const std::vector<float>& factors)
{
    Array array{node.shape, *node.as<op::Constant>()->values};
    for (std::size_t i = 0; i < array.values.size(); ++i)
        array.values[i] *= factors[i % factors.size()];
    node.operation = constantNode(std::move(array)).operation;
}

void scaleWeights(Node& node, const std::vector<float>& factors)
{
    const std::vector<float> byChannel = factors.size() == 1 ? std::vector(node.shape.back(), factors[0]) : factors;
    scaleOutputChannels(node, byChannel);
    if (std::vector<float>& ceilings = node.clamp.high; ceilings[0] != unbounded) {
        ceilings.resize(factors.size(), float{ceilings[0]});
        std::ranges::transform(ceilings, factors, ceilings.begin(), std::multiplies{});
    }
}

/// Whether a number that is added to the operand's elements is added to the result's.
bool carriesOffset(const Node& node)
{
    const auto* reduce = node.as<op::Reduce>();
    const auto* pool = node.as<op::Pool>();
    return node.is<op::Reshape, op::Transpose, op::Slice, op::Interpolate>() ||
           (reduce && reduce->kind != op::Reduce::Kind::Sum) ||
           (pool && (pool->kind == op::Pool::Kind::Max || !isPadded(pool->window)));
}

/// The noise, as a share of the signal, in the best 8-bit format for the tensor times the gain.
double leastNoise(const TensorStatistics& tensor, double gain)
{
    const double chance = chanceOfSurprise(tensor);
    double least = 1;
    QFormat format = tensor.candidates[0].format;
    for (int i = -1; i < 4; ++i) {
        format.fraction = tensor.candidates[0].format.fraction + i;
        const auto noiseAt = [&](double stretch) {
            const double scale = gain * stretch;
            const RangeEffect effect = effectOfRange(tensor.histogram, format.lowestReal() / scale,
                                                     format.highestReal() / scale, format.step() / gain);
            return effect.signal > 0 ? effect.noise / effect.signal : 0;
        };
        least = std::min(least, std::lerp(noiseAt(headroom), noiseAt(surprise), chance));
    }
    return least;
}

} // namespace

void rescaleChannels(Graph& graph, const ChannelSpace& space, const std::vector<float>& factors)
{
    for (const NodeId id : space.makers) {
        Node& node = graph[id];
        if (node.weights())
            scaleWeights(node, factors);
        else if (auto* unary = std::get_if<op::Unary>(&node.operation))
            unary->curve.resultScale *= factors[0];
        else
            scaleConstant(node.is<op::Binary>() ? graph[node.inputs[1]] : node, factors);
    }
    std::vector<float> inverses = factors;
    std::ranges::transform(factors, inverses.begin(), [](float factor) { return 1 / factor; });
    for (const NodeId id : space.readers) {
        Node& node = graph[id];
        if (node.weights())
            scaleInputChannels(node, inverses);
        else if (auto* unary = std::get_if<op::Unary>(&node.operation))
            unary->curve.operandScale *= inverses[0];
        else
            scaleConstant(graph[node.inputs[1]], inverses);
    }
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
        rescaleChannels(graph, space, factors);
    }
    return graph;
}

bool liftRectifiers(Graph& graph, const std::vector<ChannelSpace>& spaces, const std::vector<TensorStatistics>& tensors)
{
    bool lifted = false;
    for (const ChannelSpace& space : spaces) {
        const NodeId first = space.tensors[0];
        auto* unary = std::get_if<op::Unary>(&graph[first].operation);
        const float dip = unary ? unary->curve.dip() : 0;
        const auto carries = [&](NodeId id) { return id == first || carriesOffset(graph[id]); };
        const auto cancels = [&](NodeId id) { return graph[id].weights() && !readsPadding(graph[id]); };
        if (dip == 0 || tensors[first].histogram.max < dip || !std::ranges::all_of(space.tensors, carries) ||
            !std::ranges::all_of(space.readers, cancels))
            continue;
        unary->curve.lift = dip;
        for (const NodeId id : space.readers)
            shiftInputChannels(graph[id], {-dip * unary->curve.resultScale});
        lifted = true;
    }
    return lifted;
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
        rescaleChannels(graph, space, std::vector(space.channels, static_cast<float>(best.second)));
    }
    return graph;
}

} // namespace binpoint
