#include "model/import/tensorflow_layers.h"

#include "model/base/error.h"
#include "model/graph/shape_rules.h"
#include "model/import/array_functions.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

void requireSpatialAxes(const Shape& input, std::size_t count)
{
    if (input.size() != count + 2)
        refuse("it needs an input with {} axes, but gets {}", count + 2, describe(input));
}

int reach(const WindowAxis& axis)
{
    return checkedLength(std::int64_t{axis.size - 1} * axis.dilation + 1);
}

/// In float, as TensorFlow computes it: which neighbour is nearest depends on the rounding.
float sourcePosition(int index, int from, int to, Sampling sampling)
{
    const int corner = sampling.alignCorners && to > 1 ? 1 : 0;
    const float scale = static_cast<float>(from - corner) / static_cast<float>(to - corner);
    const float centre = sampling.halfPixelCentres ? 0.5F : 0;
    float position = (static_cast<float>(index) + centre) * scale;
    if (!sampling.nearest)
        position -= centre;
    else
        position = sampling.alignCorners ? std::round(position) : std::floor(position);
    return std::clamp(position, 0.0F, static_cast<float>(from - 1));
}

Shape pictureShape(const Builder& builder, NodeId x, int block)
{
    requireSpatialAxes(builder.shape(x), 2);
    if (block < 1 || std::int64_t{block} * block > builder[x].size())
        refuse("a block size of {} does not fit {}", block, describe(builder.shape(x)));
    return builder.shape(x);
}

} // namespace

Window windowOf(const std::vector<int>& sizes, const std::vector<int>& strides, const std::vector<int>& dilations)
{
    Window window;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        if (std::min({sizes[i], strides.at(i), dilations.at(i)}) < 1)
            refuse("a window's size, stride and dilation must be above 0");
        window.push_back({checkedLength(sizes[i]), checkedLength(strides[i]), checkedLength(dilations[i])});
    }
    return window;
}

Window padded(Window window, Padding padding, const Shape& input)
{
    requireSpatialAxes(input, window.size());
    for (std::size_t i = 0; i < window.size(); ++i) {
        if (padding == Padding::Same)
            padSame(window[i], input[i + 1]);
        else if (padding == Padding::Causal)
            window[i].padBefore = reach(window[i]) - 1;
    }
    return window;
}

Window paddedForTransposing(Window window, Padding padding, const Shape& input, const std::vector<int>& outputLengths)
{
    requireSpatialAxes(input, window.size());
    for (std::size_t i = 0; i < window.size(); ++i) {
        WindowAxis& axis = window[i];
        const int excess =
            checkedLength(std::int64_t{input[i + 1] - 1} * axis.stride + reach(axis) - outputLengths.at(i));
        axis.padBefore = padding == Padding::Same ? std::max(excess, 0) / 2 : 0;
        axis.padAfter = excess - axis.padBefore;
    }
    return window;
}

std::vector<float> samplePositions(int from, int to, Sampling sampling)
{
    std::vector<float> positions;
    for (int index = 0; index < to; ++index)
        positions.push_back(sourcePosition(index, from, to, sampling));
    return positions;
}

NodeId resize(Builder& builder, NodeId x, const std::vector<int>& lengths, Sampling sampling)
{
    requireSpatialAxes(builder.shape(x), lengths.size());
    Shape result = builder.shape(x);
    std::ranges::copy(lengths, result.begin() + 1);
    checkShape(result);
    for (int axis = 1; axis <= std::ssize(lengths); ++axis) {
        const int from = builder.shape(x)[axis];
        const int to = lengths[axis - 1];
        if (to == from)
            continue;
        std::vector<float> positions = samplePositions(from, to, sampling);
        x = sampling.nearest ? builder.gather(x, builder.constant({{to}, std::move(positions)}), axis)
                             : builder.add(op::Interpolate{axis, std::move(positions)}, {x});
    }
    return x;
}

NodeId unitLength(Builder& builder, NodeId x, const std::vector<int>& axes, float leastSquare)
{
    // The usual bounds only keep 0 from being divided by 0. A normalisation adds its own, and quantizes far better.
    if (leastSquare <= 1e-12F) {
        float count = 1;
        for (const int axis : axes)
            count *= static_cast<float>(builder.shape(x)[resolveAxis(axis, builder.rank(x))]);
        return normalization(builder, x, axes, leastSquare / count, false, builder.scalar(1 / std::sqrt(count)));
    }
    const NodeId first = builder.nextId();
    const NodeId square = builder.reduce(op::Reduce::Kind::Sum, builder.product(x, x), axes, true);
    const NodeId length = builder.unary(builder.clamp(square, leastSquare), {Curve::Kind::Sqrt});
    const NodeId result = builder.binary(op::Binary::Kind::Divide, x, length);
    builder.markInner(first);
    return result;
}

NodeId depthToSpace(Builder& builder, NodeId x, int block)
{
    const Shape in = pictureShape(builder, x, block);
    const int channels = in[3] / (block * block);
    const NodeId blocks = builder.reshape(x, {in[0] * in[1], in[2], block, block * channels});
    return builder.reshape(swapAxes(builder, blocks, 1, 2), {in[0], in[1] * block, in[2] * block, channels});
}

NodeId spaceToDepth(Builder& builder, NodeId x, int block)
{
    const Shape in = pictureShape(builder, x, block);
    const int rows = in[1] / block;
    const int columns = in[2] / block;
    const NodeId blocks =
        builder.reshape(x, {in[0] * rows, block, columns, checkedLength(std::int64_t{block} * in[3])});
    return builder.reshape(swapAxes(builder, blocks, 1, 2), {in[0], rows, columns, block * block * in[3]});
}

NodeId padByPairs(Builder& builder, NodeId x, const std::vector<int>& pairs, std::variant<float, Border> filling)
{
    std::vector<int> before;
    std::vector<int> after;
    for (std::size_t i = 0; i < pairs.size(); ++i)
        (i % 2 == 0 ? before : after).push_back(pairs[i]);
    if (const auto* border = std::get_if<Border>(&filling))
        return padWithBorder(builder, x, before, after, *border);
    return builder.pad(x, before, after, std::get<float>(filling));
}

} // namespace binpoint
