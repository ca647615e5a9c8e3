#include "model/quant/integer_weights.h"

#include "model/graph/channels.h"
#include "model/program/rounding.h"

namespace binpoint {

IntegerWeights integerWeights(const Node& node, const NodePlan& plan, QFormat input, const Refinement& refinement,
                              const std::vector<double>& inputDrift)
{
    constexpr double largestBias = 0x1p60;
    const Weights& weights = *node.weights();
    const WeightFormat& format = plan.weights;
    const std::size_t width = weights.kernel.shape.back();
    const std::size_t channels = weights.bias.size();
    const std::size_t depth = weights.kernel.values.size() / channels;

    IntegerWeights result{format.bits, format.fractions, {}, {}, format.scales};
    result.kernel.reserve(weights.kernel.values.size());
    for (std::size_t channel = 0; channel < channels; ++channel) {
        const QFormat channelFormat = result.format(channel);
        const Quantizer quantize(channelFormat);
        const double step = channelFormat.step();
        const std::int32_t lowest = plan.weightsUseLowest ? channelFormat.lowest() : -channelFormat.highest();
        const bool hasRefined = format.bits == refinement.bits && !refinement.kernel.empty() &&
                                refinement.fractions[channel] == channelFormat.fraction;
        const std::size_t group = channel / (channels / groupCount(node));
        double bias = weights.bias[channel];
        if (hasRefined && !refinement.biasShifts.empty())
            bias += refinement.biasShifts[channel];
        for (std::size_t k = 0; k < depth; ++k) {
            const float weight = weights.kernel.values[channel * depth + k];
            const std::int32_t integer =
                hasRefined ? refinement.kernel[channel * depth + k] : std::max(quantize(weight), lowest);
            result.kernel.push_back(static_cast<std::int16_t>(integer));
            if (!refinement.meanInput.empty())
                bias += (weight - integer * step) * refinement.meanInput[group * depth + k] -
                        (inputDrift.empty() ? 0 : integer * step * inputDrift[group * width + k % width]);
        }
        const double scaled = std::floor(bias / (input.step() * step) + 0.5);
        if (!(std::abs(scaled) < largestBias))
            refuse("layer '{}': with inputs in {} and weights in {}, no accumulator holds its bias of {:.4g}; give "
                   "them fewer fraction bits",
                   node.name, input.text(), channelFormat.text(), bias);
        result.bias.push_back(static_cast<std::int64_t>(scaled));
    }
    return result;
}

Weights realWeights(const IntegerWeights& integers, const Shape& kernelShape, QFormat input)
{
    Weights weights{{kernelShape, {}}, {}};
    const std::size_t depth = integers.kernel.size() / integers.bias.size();
    for (std::size_t channel = 0; channel < integers.bias.size(); ++channel) {
        const double step = integers.format(channel).step();
        for (const std::int16_t integer : std::span(integers.kernel).subspan(channel * depth, depth))
            weights.kernel.values.push_back(static_cast<float>(integer * step));
        weights.bias.push_back(static_cast<float>(static_cast<double>(integers.bias[channel]) * step * input.step()));
    }
    return weights;
}

} // namespace binpoint
