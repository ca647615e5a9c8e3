#include "codegen/tflite/translation.h"
#include "model/import/tensorflow_layers.h"

#include <algorithm>
#include <cmath>

namespace binpoint::tflite {
namespace {

std::optional<Sampling> samplingOf(const std::vector<float>& positions, int length)
{
    const auto close = [](float a, float b) { return std::abs(a - b) < 1e-4F; };
    for (const Sampling sampling :
         {Sampling{false, true, false}, Sampling{false, false, true}, Sampling{false, false, false}})
        if (std::ranges::equal(positions, samplePositions(length, static_cast<int>(positions.size()), sampling), close))
            return sampling;
    return std::nullopt;
}

/// How many elements the int8 kernel strays from the positions. It adds up a step that has 10 fraction bits.
double driftOf(const std::vector<float>& positions, int length, Sampling sampling)
{
    constexpr std::int64_t one = 1 << 10;
    const std::int64_t count = std::ssize(positions);
    const int ends = sampling.alignCorners && count > 1 ? 1 : 0;
    const std::int64_t step = (one * (length - ends) + (count - ends) / 2) / (count - ends);
    const std::int64_t start = sampling.halfPixelCentres ? step / 2 - one / 2 : 0;
    double drift = 0;
    for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t reached = std::clamp<std::int64_t>(start + i * step, 0, one * (length - 1));
        drift = std::max(drift, std::abs(static_cast<double>(reached) / one - positions[i]));
    }
    return drift;
}

} // namespace

bool resizesFaithfully(const op::Interpolate& interpolate, int length, bool isInt8)
{
    // Neighbours differ by up to 255 steps, so this costs at most one.
    constexpr double toleratedDrift = 1.0 / 256;
    const std::optional<Sampling> sampling = samplingOf(interpolate.positions, length);
    return sampling && (!isInt8 || driftOf(interpolate.positions, length, *sampling) <= toleratedDrift);
}

Value translate(const Site& site, const op::Interpolate& interpolate)
{
    Writer& writer = site.writer;
    const AxisSplit split = splitAt(site.operandShape(), {interpolate.axis});
    const int length = static_cast<int>(interpolate.positions.size());
    const Sampling sampling = samplingOf(interpolate.positions, split.length).value_or(Sampling{});
    const Value x = writer.reshaped(site.operands[0], {split.outer, 1, split.length, split.inner});
    const schema::ResizeBilinearT options{.align_corners = sampling.alignCorners,
                                          .half_pixel_centres = sampling.halfPixelCentres};
    return writer.add(schema::Code::RESIZE_BILINEAR, {x, writer.integers({1, length})},
                      {split.outer, 1, length, split.inner}, x.format, options);
}

} // namespace binpoint::tflite
