#include "codegen/nnom/windows.h"

#include "codegen/nnom/movement.h"
#include "model/base/error.h"

#include <algorithm>

namespace binpoint::nnom {
namespace {

int sameLength(const Sliding& sliding, int axis)
{
    return (sliding.input[axis] + sliding.window[axis].stride - 1) / sliding.window[axis].stride;
}

bool isUnpadded(const Sliding& sliding, int axis)
{
    const WindowAxis& window = sliding.window[axis];
    const int starts = sliding.input[axis] - (window.size - 1) * window.dilation;
    return window.padBefore == 0 && starts > 0 && (starts + window.stride - 1) / window.stride == sliding.output[axis];
}

/// NNoM's transposed convolution misplaces taps and has no CHW form, so the gaps become real zeros.
Tensor spreadOut(Network& network, Tensor x, Sliding& sliding)
{
    for (const int axis : {0, 1}) {
        WindowAxis& window = sliding.window[axis];
        Shape withGaps = sliding.input;
        withGaps.insert(withGaps.begin() + axis + 1, 1);
        x = resizedAxis(network, x, withGaps, axis + 1, 0, window.spread - 1);
        sliding.input[axis] *= window.spread;
        const int unused = std::min(window.padBefore, 0);
        x = resizedAxis(network, x, sliding.input, axis, unused, 0);
        sliding.input[axis] += unused;
        window.padBefore -= unused;
    }
    return x;
}

void checkPoolSize(const Shape& dims)
{
    if (std::ranges::max(dims) > INT16_MAX - INT8_MAX)
        refuse("it pools {}, and NNoM's pools count to {}", describe(dims), INT16_MAX);
}

/// `kind` is "" or "global_".
Layer poolLayer(const std::string& kind, const std::string& config, const Pooling& pooling)
{
    Layer layer{.create = fmt::format("{}{}pool_s({})", kind, pooling.isMax ? "max" : "avg", config),
                .scratchBytes = 0,
                .losesFraction = pooling.rescaled.has_value(),
                .type = "nnom_maxpool_layer_t"};
    if (pooling.rescaled)
        layer.create =
            fmt::format("binpoint_average({}, {}, {})", layer.create, pooling.rescaled->bits, pooling.rescaled->shift);
    return layer;
}

Tensor withPooledFraction(Tensor result, const Pooling& pooling)
{
    if (pooling.rescaled)
        result.fraction = pooling.rescaled->fraction;
    return result;
}

} // namespace

Sliding Sliding::of(const Window& window, const Shape& input, const Shape& output)
{
    if (window.size() > 2 || input[0] != 1)
        refuse("NNoM's convolutions and pools take one image, of one or two spatial axes");
    for (const WindowAxis& axis : window)
        if (std::max({axis.size, axis.stride, axis.dilation}) > INT8_MAX)
            refuse("NNoM's window sizes, strides and dilations end at {}", INT8_MAX);
    if (window.size() == 1)
        return {{{}, window[0]}, input, output};
    return {window, withoutBatch(input), withoutBatch(output)};
}

std::string Sliding::list(int WindowAxis::*setting) const
{
    return braced({window[0].*setting, window[1].*setting});
}

Tensor slide(Network& network, const Tensor& x, Sliding sliding, const WindowLayer& makeLayer)
{
    Tensor input = spreadOut(network, x, sliding);
    input = image(network, input, sliding.input);
    if (isUnpadded(sliding, 0) && isUnpadded(sliding, 1))
        return network.add(makeLayer("PADDING_VALID", true), {input}, sliding.output);

    // PADDING_SAME only settles the output's size. Zeros behind the input make it long enough, and a crop exact.
    const auto lacking = [&](int axis) {
        return std::max((sliding.output[axis] - 1) * sliding.window[axis].stride + 1 - sliding.input[axis], 0);
    };
    input = padded(network, input, {0, lacking(0), 0, lacking(1)});
    sliding.input = input.dims;
    const bool isCentred = std::ranges::all_of(
        sliding.window, [](const WindowAxis& axis) { return axis.padBefore == axis.dilation * (axis.size - 1) / 2; });
    Layer layer = makeLayer("PADDING_SAME", isCentred);
    if (!isCentred)
        layer.padding = {sliding.window[0].padBefore, sliding.window[1].padBefore};
    const Shape dims{sameLength(sliding, 0), sameLength(sliding, 1), sliding.output[2]};
    return cropped(network, network.add(std::move(layer), {input}, dims),
                   {0, dims[0] - sliding.output[0], 0, dims[1] - sliding.output[1]});
}

Tensor pooled(Network& network, const Tensor& x, const Sliding& sliding, const Pooling& pooling)
{
    checkPoolSize(sliding.input);
    for (const int axis : {0, 1})
        if (sliding.window[axis].dilation > 1 || sliding.output[axis] > sameLength(sliding, axis))
            refuse("NNoM's pools have no dilation, and no more padding than 'same' gives");
    const auto makeLayer = [&](const std::string& paddingType, bool) {
        const std::string config = network.config("pool", network.name(),
                                                  {{"padding_type", paddingType},
                                                   {"output_shift", "0"},
                                                   {"kernel_size", sliding.list(&WindowAxis::size)},
                                                   {"stride_size", sliding.list(&WindowAxis::stride)},
                                                   {"num_dim", "2"}});
        Layer layer = poolLayer("", config, pooling);
        // Only the CMSIS backend uses it.
        layer.scratchBytes =
            pooling.isMax ? 0 : 2 * std::max(sameLength(sliding, 0), sameLength(sliding, 1)) * sliding.input[2];
        return layer;
    };
    return withPooledFraction(slide(network, x, sliding, makeLayer), pooling);
}

Tensor reduced(Network& network, const Tensor& x, AxisSplit split, const Pooling& pooling)
{
    if (split.outer > 1)
        return pooled(network, x,
                      Sliding::of({{}, {split.length}}, {1, split.outer, split.length, split.inner},
                                  {1, split.outer, 1, split.inner}),
                      pooling);
    const Tensor input = withChannels(network, x, split.inner);
    checkPoolSize(input.dims);
    const std::string config = network.config("global_pool", network.name(), {{"output_shift", "0"}});
    Layer layer = poolLayer("global_", config, pooling);
    layer.scratchBytes = pooling.isMax ? 0 : 2 * split.inner * split.inner;
    return withPooledFraction(network.add(std::move(layer), {input}, {split.inner}), pooling);
}

} // namespace binpoint::nnom
