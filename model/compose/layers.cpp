#include "model/compose/layers.h"

#include "model/base/error.h"
#include "model/graph/shape_rules.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

int borderElement(int position, int length, Border border)
{
    const auto wrapped = [position](int period) { return (position % period + period) % period; };
    switch (border) {
    case Border::Reflect: {
        const int phase = wrapped(std::max(1, 2 * length - 2));
        return phase < length ? phase : 2 * length - 2 - phase;
    }
    case Border::Symmetric: {
        const int phase = wrapped(2 * length);
        return phase < length ? phase : 2 * length - 1 - phase;
    }
    case Border::Wrap:
        return wrapped(length);
    case Border::Edge:
        break;
    }
    return std::clamp(position, 0, length - 1);
}

constexpr float largestFloat = std::numeric_limits<float>::max();

/// Whether the node has just had a mask added that is minus infinity, or becomes that beside a second one.
bool mayBeInfinite(const Builder& builder, NodeId id, int steps = 6)
{
    const Node& node = builder[id];
    if (const auto* constant = node.as<op::Constant>())
        return std::ranges::min(*constant->values) < -largestFloat / 2;
    return steps > 0 && (node.is<op::Binary>() || keepsValues(node)) &&
           std::ranges::any_of(node.inputs, [&](NodeId input) { return mayBeInfinite(builder, input, steps - 1); });
}

/// A choice multiplies by 0 what it does not want, which would make NaN of an infinity.
NodeId withoutInfinity(Builder& builder, NodeId x)
{
    if (!builder.isConstant(x))
        return mayBeInfinite(builder, x) ? builder.binary(op::Binary::Kind::Maximum, x, builder.scalar(-largestFloat))
                                         : x;
    Array array = builder.array(x);
    if (std::ranges::none_of(array.values, [](float value) { return std::isinf(value); }))
        return x;
    std::ranges::for_each(array.values, [](float& value) { value = std::clamp(value, -largestFloat, largestFloat); });
    return builder.constant(std::move(array));
}

} // namespace

NodeId toChannelsLast(Builder& builder, NodeId x)
{
    return builder.transpose(x, channelsLastOrder(builder.rank(x)));
}

NodeId toChannelsFirst(Builder& builder, NodeId x)
{
    return builder.transpose(x, channelsFirstOrder(builder.rank(x)));
}

void padSame(WindowAxis& axis, int length)
{
    if (axis.stride < 1)
        refuse("a stride must be positive");
    const std::int64_t lastStart = std::int64_t{length - 1} / axis.stride * axis.stride;
    const std::int64_t reach = (std::int64_t{axis.size} - 1) * axis.dilation + 1;
    const int total = checkedLength(std::max<std::int64_t>(0, lastStart + reach - length));
    axis.padBefore = total / 2;
    axis.padAfter = total - total / 2;
}

NodeId transposedConv(Builder& builder, NodeId x, Weights weights, Window window, int groups)
{
    Array& kernel = weights.kernel;
    checkShape(kernel.shape);
    if (kernel.shape.size() != window.size() + 2 || elementCount(kernel.shape) != std::ssize(kernel.values))
        refuse("a kernel of {} does not fit a window of {} axes", describe(kernel.shape), window.size());

    // It is a plain convolution with a flipped kernel, over the input with gaps between its elements.
    StridedView flipped = plainView(kernel.shape);
    std::vector<int> cropBefore(kernel.shape.size());
    std::vector<int> cropAfter(kernel.shape.size());
    for (std::size_t i = 0; i < window.size(); ++i) {
        WindowAxis& axis = window[i];
        axis.size = kernel.shape[i + 1];
        flipped.offset += (axis.size - 1) * flipped.strides[i + 1];
        flipped.strides[i + 1] *= -1;
        const std::int64_t reach = std::int64_t{axis.size - 1} * axis.dilation;
        axis = {
            axis.size,  1, axis.dilation, checkedLength(reach - axis.padBefore), checkedLength(reach - axis.padAfter),
            axis.stride};
        if (axis.spread == 1) {
            cropBefore[i + 1] = std::min(axis.padBefore, 0);
            cropAfter[i + 1] = std::min(axis.padAfter, 0);
            axis.padBefore -= cropBefore[i + 1];
            axis.padAfter -= cropAfter[i + 1];
        }
    }
    std::vector<float> values;
    for (const int element : flipped.elements())
        values.push_back(kernel.values[element]);
    kernel.values = std::move(values);
    return builder.pad(builder.conv(x, std::move(weights), std::move(window), groups), cropBefore, cropAfter);
}

NodeId batchNorm(Builder& builder, NodeId x, const BatchStatistics& statistics)
{
    const std::size_t count = statistics.mean.size();
    const auto fits = [&](const std::vector<float>& values) { return values.empty() || values.size() == count; };
    if (statistics.variance.size() != count || !fits(statistics.scale) || !fits(statistics.offset))
        refuse("the mean, variance, scale and offset differ in length");
    Array gain{statistics.shape, std::vector<float>(count)};
    Array shift = gain;
    Array centre = gain;
    // A mean this far from 0, once scaled, would drown the result in its rounding unless it is taken off first.
    constexpr double farthestMean = 1024;
    for (std::size_t i = 0; i < count; ++i) {
        const double scale = statistics.scale.empty() ? 1 : statistics.scale[i];
        const double factor = scale / std::sqrt(static_cast<double>(statistics.variance[i]) + statistics.epsilon);
        gain.values[i] = static_cast<float>(factor);
        centre.values[i] = std::abs(factor * statistics.mean[i]) > farthestMean ? statistics.mean[i] : 0;
        shift.values[i] = static_cast<float>((statistics.offset.empty() ? 0 : statistics.offset[i]) -
                                             factor * (statistics.mean[i] - centre.values[i]));
    }
    const NodeId first = builder.nextId();
    if (std::ranges::count(centre.values, 0.0F) != std::ssize(centre.values))
        x = builder.difference(x, builder.constant(std::move(centre)));
    const NodeId scaled = builder.product(x, builder.constant(std::move(gain)));
    const NodeId result = builder.sum(scaled, builder.constant(std::move(shift)));
    builder.markInner(first);
    return result;
}

NodeId normalization(Builder& builder, NodeId x, std::vector<int> axes, float epsilon, bool centred,
                     std::optional<NodeId> scale, std::optional<NodeId> offset)
{
    for (int& axis : axes)
        axis = resolveAxis(axis, builder.rank(x));
    std::ranges::sort(axes);
    if (axes.empty() || std::ranges::adjacent_find(axes) != axes.end())
        refuse("a normalisation needs one or more different axes");
    const int count = static_cast<int>(axes.size());

    std::vector<int> order = identityOrder(builder.rank(x));
    if (axes.back() - axes.front() + 1 != count)
        std::stable_partition(order.begin(), order.end(),
                              [&](int axis) { return !std::ranges::binary_search(axes, axis); });
    const std::vector<int> back = inverseOrder(order);
    x = builder.transpose(x, order);
    const NodeId first = builder.nextId();
    x = builder.transpose(builder.add(op::Normalize{{back[axes.front()], count}, epsilon, centred}, {x}), back);
    if (scale)
        x = builder.product(x, *scale);
    if (offset)
        x = builder.sum(x, *offset);
    builder.markInner(first);
    return x;
}

NodeId l2Normalize(Builder& builder, NodeId x, int axis, float epsilon)
{
    const auto length = static_cast<float>(builder.shape(x)[resolveAxis(axis, builder.rank(x))]);
    return normalization(builder, x, {axis}, epsilon / length, false, builder.scalar(1 / std::sqrt(length)));
}

NodeId logSoftmax(Builder& builder, NodeId x, int axis)
{
    const NodeId first = builder.nextId();
    const NodeId lowered = builder.difference(x, builder.reduce(op::Reduce::Kind::Max, x, {axis}, true));
    const NodeId total =
        builder.reduce(op::Reduce::Kind::Sum, builder.unary(lowered, {Curve::Kind::Exp}), {axis}, true);
    const NodeId result = builder.difference(lowered, builder.unary(total, {Curve::Kind::Log}));
    builder.markInner(first);
    return result;
}

NodeId opposite(Builder& builder, NodeId truth)
{
    return builder.difference(builder.scalar(1), truth);
}

NodeId select(Builder& builder, NodeId condition, NodeId chosen, NodeId other)
{
    other = withoutInfinity(builder, other);
    const NodeId kept = builder.product(condition, withoutInfinity(builder, chosen));
    return builder.sum(kept, builder.product(opposite(builder, condition), other));
}

NodeId padWithBorder(Builder& builder, NodeId x, const std::vector<int>& before, const std::vector<int>& after,
                     Border border)
{
    const Shape shape = builder.shape(x);
    if (before.size() != shape.size() || after.size() != shape.size())
        refuse("the padding does not name each axis of {}", describe(shape));
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
        if (before[axis] == 0 && after[axis] == 0)
            continue;
        std::vector<int> elements;
        for (int position = -checkedLength(before[axis]); position < shape[axis] + checkedLength(after[axis]);
             ++position)
            elements.push_back(borderElement(position, shape[axis], border));
        x = builder.gather(x, elements, axis);
    }
    return x;
}

} // namespace binpoint
