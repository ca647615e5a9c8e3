#include "model/calibrate/weight_steps.h"

#include "model/quant/formats.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace binpoint {
namespace {

struct WeightStep {
    float size = 0; ///< 0 where all weights are
    int bits = 8;
};

/// The finest step that divides every weight into 8 bits. Weights with a zero point need a ninth.
std::optional<WeightStep> stepOf(std::span<const float> weights)
{
    constexpr double tolerance = 1e-3;
    const auto [least, most] = std::ranges::minmax(weights);
    const double largest = std::max(-least, most);
    if (largest < 0x1p-50)
        return WeightStep{};
    const auto divides = [&](int count) {
        const double perUnit = count / largest;
        return std::ranges::all_of(weights, [=](float weight) {
            return std::abs(weight * perUnit - std::round(weight * perUnit)) < tolerance;
        });
    };
    const auto stepFor = [&](int count, int bits) { return WeightStep{static_cast<float>(largest / count), bits}; };
    for (int count = INT8_MAX; count > INT8_MAX / 2; --count)
        if (divides(count))
            return stepFor(count, 8);
    for (int count = INT8_MAX + 1; count <= UINT8_MAX; ++count)
        if (divides(count))
            return stepFor(count, std::round(most * count / largest) <= INT8_MAX && count == INT8_MAX + 1 ? 8 : 16);
    return std::nullopt;
}

} // namespace

WeightFormat formatsOfQuantized(const Array& kernel)
{
    const std::size_t channels = kernel.shape[0];
    const std::size_t depth = kernel.values.size() / channels;
    const std::optional<WeightStep> common = stepOf(kernel.values);
    WeightFormat format;
    for (std::size_t channel = 0; channel < channels; ++channel) {
        const std::optional<WeightStep> step =
            common ? common : stepOf(std::span(kernel.values).subspan(channel * depth, depth));
        if (!step)
            return {16, weightFractions(kernel, 16)};
        const int exponent = step->size == 0 ? -QFormat::maxFraction : std::ilogb(step->size);
        format.bits = std::max(format.bits, step->bits);
        format.fractions.push_back(-exponent);
        format.scales.push_back(step->size == 0 ? 1 : std::ldexp(step->size, -exponent));
    }
    return format;
}

} // namespace binpoint
