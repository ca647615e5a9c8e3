#include "model/calibrate/nibble_rounding.h"

#include "model/base/parallel.h"
#include "model/calibrate/equalize.h"
#include "model/calibrate/error_feedback.h"
#include "model/graph/channels.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

bool suitsNibbles(const Node& node)
{
    return node.weights() && !node.squared && !node.frontEnd;
}

/// Factors over one octave, above a half and up to 1. A large layer gets fewer, since each is a rounding of its own.
std::vector<float> trialFactors(const Node& node)
{
    constexpr double effort = 1e9;
    const double each = std::pow(node.weights()->kernel.values.size(), 2) / node.shape.back();
    const int count = static_cast<int>(std::clamp(effort / each, 1.0, 16.0));
    std::vector<float> factors(count);
    for (int step = 0; step < count; ++step)
        factors[step] = std::exp2(static_cast<float>(-step) / static_cast<float>(count));
    return factors;
}

/// How far a channel may grow and stay within its tensors' ranges.
double roomOf(const ChannelSpace& space, const std::vector<TensorStatistics>& tensors, int channel)
{
    double room = HUGE_VAL;
    for (const NodeId id : space.tensors) {
        const TensorStatistics& tensor = tensors[id];
        const double range = std::max(-tensor.histogram.min, tensor.histogram.max);
        for (std::size_t i = channel; i < tensor.channelMax.size(); i += space.channels)
            if (const double reach = std::max(-tensor.channelMin[i], tensor.channelMax[i]); reach > 0)
                room = std::min(room, range / reach);
    }
    return room;
}

void scaleInputs(LayerInputs& inputs, const Node& reader, const std::vector<float>& factors)
{
    const std::size_t width = reader.weights()->kernel.shape.back();
    const std::size_t depth = inputs.mean.size() / groupCount(reader);
    for (std::vector<float>* values : {&inputs.mean, &inputs.rows})
        for (std::size_t i = 0; i < values->size(); ++i)
            (*values)[i] *= factors[(i % inputs.mean.size() / depth * width + i % width) % factors.size()];
}

class NibbleRounder {
public:
    NibbleRounder(const Calibration& calibration, const std::vector<ChannelSpace>& spaces, bool channelShifts)
        : m_tensors(calibration.tensors), m_channelShifts(channelShifts),
          m_shared(sharesWeights(*calibration.graph)), m_result{*calibration.graph,
                                                                std::vector<Refinement>(m_tensors.size())},
          m_rounded(*calibration.graph)
    {
        for (const ChannelSpace& space : spaces) {
            NodeId first = m_rounded.size();
            for (const NodeId id : space.makers)
                first = m_rounded[id].weights() ? std::min(first, id) : first;
            // A state's reader comes first, and must not change once it is rounded.
            if (channelShifts && std::ranges::all_of(space.readers, [&](NodeId reader) { return reader > first; }))
                m_spaceOf[first] = &space;
        }
    }

    NibbleRounding run(const Dataset& samples, const Progress& progress) &&
    {
        constexpr int mostPasses = 16;
        std::vector<NodeId> layers = m_rounded.layers();
        std::erase_if(layers, [&](NodeId id) { return !suitsNibbles(m_rounded[id]); });
        const int count = static_cast<int>(layers.size());
        const int perPass = (count + mostPasses - 1) / mostPasses;
        for (int done = 0; done < count; ++done) {
            const Progress turn = progress.part(1.0 * done / count, (done + 1.0) / count);
            if (done % perPass == 0)
                m_noisy = observeLayerInputs(std::make_shared<const Graph>(m_rounded), samples, turn, true);
            if (done == 0)
                m_clean = m_noisy;
            const NodeId id = layers[done];
            if (m_shared[id])
                m_result.nibbles[id] = {m_clean[id].mean};
            else
                round(id);
        }
        return std::move(m_result);
    }

private:
    void round(NodeId id)
    {
        Node& node = m_rounded[id];
        makeUpForInputs(node, m_clean[id], m_noisy[id]);
        if (const auto space = m_spaceOf.find(id); space != m_spaceOf.end())
            rescale(*space->second, bestFactors(*space->second, id));
        Refinement& nibbles = m_result.nibbles[id] = roundWithErrorFeedback(node, m_noisy[id], 4, m_channelShifts);
        nibbles.meanInput = m_clean[id].mean;
        if (nibbles.kernel.empty())
            return;
        Weights weights = *m_result.graph[id].weights();
        const std::size_t channels = weights.bias.size();
        const std::size_t depth = nibbles.kernel.size() / channels;
        nibbles.biasShifts.resize(channels);
        for (std::size_t i = 0; i < nibbles.kernel.size(); ++i) {
            const std::size_t channel = i / depth;
            const std::size_t input = channel / (channels / groupCount(node)) * depth + i % depth;
            const float weight = std::ldexp(static_cast<float>(nibbles.kernel[i]), -nibbles.fractions[channel]);
            nibbles.biasShifts[channel] += weight * (m_clean[id].mean[input] - m_noisy[id].mean[input]);
            weights.bias[channel] +=
                weights.kernel.values[i] * m_clean[id].mean[input] - weight * m_noisy[id].mean[input];
            weights.kernel.values[i] = weight;
        }
        node.setWeights(std::move(weights));
    }

    std::vector<float> bestFactors(const ChannelSpace& space, NodeId id) const
    {
        const std::vector<float> trials = trialFactors(m_rounded[id]);
        std::vector noise(space.channels, std::vector<double>(trials.size()));
        for (int channel = 0; const std::vector<double>& own : nibbleNoise(m_rounded[id], m_noisy[id], trials)) {
            std::vector<double>& sums = noise[channel++ % space.channels];
            std::ranges::transform(sums, own, sums.begin(), std::plus{});
        }
        std::vector<float> factors;
        for (int channel = 0; channel < space.channels; ++channel) {
            const float best = trials[std::ranges::min_element(noise[channel]) - noise[channel].begin()];
            const bool doubles = 2 * best <= std::min(roomOf(space, m_tensors, channel), std::sqrt(2.0));
            factors.push_back(doubles ? 2 * best : best);
        }
        return factors;
    }

    void rescale(const ChannelSpace& space, const std::vector<float>& factors)
    {
        for (Graph* graph : {&m_result.graph, &m_rounded})
            rescaleChannels(*graph, space, factors);
        for (const NodeId id : space.readers)
            if (m_rounded[id].weights())
                for (LayerInputs* inputs : {&m_clean[id], &m_noisy[id]})
                    scaleInputs(*inputs, m_rounded[id], factors);
    }

    const std::vector<TensorStatistics>& m_tensors;
    bool m_channelShifts;
    std::vector<bool> m_shared;
    std::map<NodeId, const ChannelSpace*> m_spaceOf; ///< by its first layer with weights
    NibbleRounding m_result;
    Graph m_rounded; ///< in float, with the weights that have been rounded so far
    std::vector<LayerInputs> m_clean;
    std::vector<LayerInputs> m_noisy; ///< in m_rounded
};

} // namespace

std::vector<Refinement> roundToNibblesAlone(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                                            bool channelShifts, const Progress& progress)
{
    const std::vector<LayerInputs> inputs = observeLayerInputs(graph, samples, progress.part(0, 0.5));
    const std::vector<bool> shared = sharesWeights(*graph);
    std::vector<Refinement> result(graph->size());
    parallelFor(graph->size(), threadCount(), progress.part(0.5, 1), [&](int, NodeId id) {
        if (const Node& node = (*graph)[id]; suitsNibbles(node))
            result[id] =
                shared[id] ? Refinement{inputs[id].mean} : roundWithErrorFeedback(node, inputs[id], 4, channelShifts);
    });
    return result;
}

NibbleRounding roundToNibblesInTurn(const Calibration& calibration, const std::vector<ChannelSpace>& spaces,
                                    const Dataset& samples, bool channelShifts, const Progress& progress)
{
    return NibbleRounder(calibration, spaces, channelShifts).run(samples, progress);
}

} // namespace binpoint
