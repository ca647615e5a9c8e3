#include "model/sim/fixed_products.h"

#include "model/program/rounding.h"
#include "model/sim/indexing.h"
#include "model/sim/matrix.h"
#include "model/sim/vector_products.h"

#include <numeric>
#include <utility>

namespace binpoint {
namespace {

using Kernel = FixedSimulator::Kernel;
using Operands = std::span<const std::int32_t* const>;
using Result = std::span<std::int32_t>;

constexpr int pixelBatch = 64;

/// What turns each channel's sum of products into its result.
struct Finish {
    std::vector<std::int64_t> bias;
    std::vector<Rescale> rescales;
    std::int32_t low;
    std::vector<std::int32_t> high;

    explicit Finish(const Arithmetic& arithmetic)
        : bias(std::get<IntegerWeights>(arithmetic.rule).bias), rescales(arithmetic.rescales.each), low(arithmetic.low),
          high(arithmetic.high)
    {
        high.resize(bias.size(), arithmetic.high[0]);
    }

    std::int32_t operator()(std::int64_t sum, int channel) const
    {
        return static_cast<std::int32_t>(
            std::clamp<std::int64_t>(rescale(sum + bias[channel], rescales[channel]), low, high[channel]));
    }
};

/// For 32-bit inputs, whose sums only 64-bit integers hold.
Kernel longKernel(Taps taps, const Arithmetic& arithmetic)
{
    return [taps = std::move(taps), kernel = std::get<IntegerWeights>(arithmetic.rule).kernel,
            finish = Finish(arithmetic)](Operands in, Result out) {
        const int channels = static_cast<int>(finish.bias.size());
        const int perGroup = channels / taps.groups;
        std::vector<std::int64_t> row(taps.depth());
        for (int pixel = 0; pixel < taps.pixels; ++pixel)
            for (int channel = 0; channel < channels; ++channel) {
                if (channel % perGroup == 0)
                    taps.unfold(in[0], channel / perGroup, pixel, 1, row.data(), taps.depth());
                out[pixel * channels + channel] =
                    finish(std::inner_product(row.begin(), row.end(), &kernel[channel * row.size()], std::int64_t{0}),
                           channel);
            }
    };
}

/// Doubles hold any sum of 16-bit products exactly, so this serves those widths on every processor.
Kernel generalKernel(Taps taps, const Arithmetic& arithmetic)
{
    const std::vector<std::int16_t>& integers = std::get<IntegerWeights>(arithmetic.rule).kernel;
    return [taps = std::move(taps), kernel = std::vector<double>(integers.begin(), integers.end()),
            finish = Finish(arithmetic)](Operands in, Result out) {
        const int channels = static_cast<int>(finish.bias.size());
        const int perGroup = channels / taps.groups;
        const int depth = taps.depth();
        const int batch = std::min(taps.pixels, pixelBatch);
        std::vector<double> rows(static_cast<std::size_t>(batch) * depth);
        std::vector<double> sums(static_cast<std::size_t>(batch) * channels);
        for (int first = 0; first < taps.pixels; first += batch) {
            const int count = std::min(batch, taps.pixels - first);
            for (int group = 0; group < taps.groups; ++group) {
                taps.unfold(in[0], group, first, count, rows.data(), depth);
                multiplyByTransposed(rows.data(), &kernel[group * perGroup * depth], &sums[group * perGroup], count,
                                     perGroup, depth, channels);
            }
            for (int pixel = 0; pixel < count; ++pixel)
                for (int channel = 0; channel < channels; ++channel)
                    out[(first + pixel) * channels + channel] =
                        finish(static_cast<std::int64_t>(sums[pixel * channels + channel]), channel);
        }
    };
}

std::vector<std::int32_t> weightsByTap(const IntegerWeights& weights, const Taps& taps)
{
    std::vector<std::int32_t> byTap;
    for (const int element : transposedView({taps.channels, taps.perPixel}, {1, 0}).elements())
        byTap.push_back(weights.kernel[element]);
    return byTap;
}

Kernel depthwiseKernel(Taps taps, const Arithmetic& arithmetic)
{
    std::vector<std::int32_t> byTap = weightsByTap(std::get<IntegerWeights>(arithmetic.rule), taps);
    return [taps = std::move(taps), byTap = std::move(byTap), finish = Finish(arithmetic)](Operands in, Result out) {
        const int channels = taps.channels;
        std::vector<std::int64_t> sums(channels);
        for (int pixel = 0; pixel < taps.pixels; ++pixel) {
            const std::int32_t* tap = byTap.data();
            for (const int source : taps.of(pixel)) {
                for (int channel = 0; source >= 0 && channel < channels; ++channel)
                    sums[channel] += std::int64_t{in[0][source * channels + channel]} * tap[channel];
                tap += channels;
            }
            for (int channel = 0; channel < channels; ++channel)
                out[pixel * channels + channel] = finish(std::exchange(sums[channel], 0), channel);
        }
    };
}

#ifdef BINPOINT_HAS_AVX2
/// The offset is what was taken from every input to make it fit 16 signed bits.
avx2::Rescaling rescalingOf(const Arithmetic& arithmetic, int inputOffset)
{
    const Finish finish(arithmetic);
    const std::vector<std::int16_t>& kernel = std::get<IntegerWeights>(arithmetic.rule).kernel;
    const std::ptrdiff_t depth = std::ssize(kernel) / std::ssize(finish.bias);
    avx2::Rescaling rescaling{{}, arithmetic.rescales.shifts(), finish.low, finish.high};
    for (int channel = 0; channel < std::ssize(finish.bias); ++channel) {
        const auto first = kernel.begin() + channel * depth;
        const std::int64_t half = finish.rescales[channel].half();
        // This may wrap, as may the partial sums; the whole sum fits.
        rescaling.starts.push_back(static_cast<std::uint32_t>(
            finish.bias[channel] + half + inputOffset * std::accumulate(first, first + depth, std::int64_t{0})));
    }
    return rescaling;
}

Kernel vectorDepthwiseKernel(Taps taps, const Arithmetic& arithmetic)
{
    std::vector<std::int32_t> byTap = weightsByTap(std::get<IntegerWeights>(arithmetic.rule), taps);
    return [taps = std::move(taps), byTap = std::move(byTap), rescaling = rescalingOf(arithmetic, 0)](Operands in,
                                                                                                      Result out) {
        for (int pixel = 0; pixel < taps.pixels; ++pixel)
            avx2::depthwise(in[0], taps.of(pixel), byTap.data(), rescaling, &out[pixel * taps.channels]);
    };
}

Kernel vectorKernel(Taps taps, const Arithmetic& arithmetic, QFormat input, int inputSize)
{
    const int offset = input.highest() > INT16_MAX ? -INT16_MIN : 0;
    const IntegerWeights& integers = std::get<IntegerWeights>(arithmetic.rule);
    avx2::PackedWeights weights(integers.kernel, static_cast<int>(integers.bias.size()));
    return [taps = std::move(taps), weights = std::move(weights), rescaling = rescalingOf(arithmetic, offset), offset,
            inputSize](Operands in, Result out) {
        std::vector<std::int16_t> narrow(inputSize);
        std::transform(in[0], in[0] + inputSize, narrow.begin(),
                       [=](std::int32_t x) { return static_cast<std::int16_t>(x - offset); });
        const int batch = std::min(taps.pixels, pixelBatch);
        std::vector<std::int16_t> rows(static_cast<std::size_t>(batch) * weights.depth);
        for (int first = 0; first < taps.pixels; first += batch) {
            const int count = std::min(batch, taps.pixels - first);
            taps.unfold(narrow.data(), 0, first, count, rows.data(), weights.depth, static_cast<std::int16_t>(-offset));
            avx2::multiply(rows.data(), count, weights, rescaling, &out[first * weights.channels]);
        }
    };
}

/// The vector routines only shift, so they give the bare sums of a layer with multipliers.
Kernel withMultipliers(const Arithmetic& arithmetic, const std::function<Kernel(const Arithmetic&)>& kernelFor)
{
    Arithmetic bare = arithmetic;
    bare.low = INT32_MIN;
    bare.high = {INT32_MAX};
    std::ranges::fill(bare.rescales.each, Rescale{});
    std::ranges::fill(std::get<IntegerWeights>(bare.rule).bias, 0);
    return [sums = kernelFor(bare), finish = Finish(arithmetic)](Operands in, Result out) {
        sums(in, out);
        const int channels = static_cast<int>(finish.bias.size());
        for (auto value = out.begin(); value != out.end();)
            for (int channel = 0; channel < channels; ++channel, ++value)
                *value = finish(*value, channel);
    };
}

#endif

} // namespace

Kernel fixedProductKernel(const Program& program, NodeId id)
{
    const Graph& graph = *program.graph;
    const Arithmetic& arithmetic = program.arithmetic[id];
    Taps taps(graph, id);
    const bool depthwise = taps.groups == taps.channels && taps.groups == graph[id].shape.back();
    const NodeId input = graph[id].inputs[0];
    const QFormat format = program.format(input);
    if (format.isLong() && !depthwise)
        return longKernel(std::move(taps), arithmetic);
#ifdef BINPOINT_HAS_AVX2
    const bool fitsWords =
        arithmetic.accumulatorBits == 32 && (format.bits == 8 || (format.bits == 16 && format.zeroPoint == 0));
    if (avx2::available() && fitsWords && !arithmetic.rescales.shiftsLeft() && (depthwise || taps.groups == 1)) {
        const auto kernelFor = [&](const Arithmetic& rules) {
            return depthwise ? vectorDepthwiseKernel(std::move(taps), rules)
                             : vectorKernel(std::move(taps), rules, format, graph[input].size());
        };
        return arithmetic.rescales.arePlain() ? kernelFor(arithmetic) : withMultipliers(arithmetic, kernelFor);
    }
#endif
    return depthwise ? depthwiseKernel(std::move(taps), arithmetic) : generalKernel(std::move(taps), arithmetic);
}

} // namespace binpoint
