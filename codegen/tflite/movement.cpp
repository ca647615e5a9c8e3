#include "codegen/tflite/translation.h"
#include "model/sim/kernels.h"

#include <algorithm>
#include <functional>

namespace binpoint::tflite {
namespace {

/// The most that TFLite Micro's kernels take.
constexpr int maxRank = 4;
constexpr int maxReorderedRank = 5;
constexpr int maxJoinedParts = 10;

/// For a tensor with too many axes: the work on one axis at a time, which sees it as [outer, length, inner].
Value axisByAxis(Writer& writer, Value x, const std::function<Value(const Value&, int axis)>& work)
{
    Shape shape = x.shape;
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
        const AxisSplit split = splitAt(shape, {axis});
        x = work(writer.reshaped(x, {split.outer, split.length, split.inner}), axis);
        shape[axis] = x.shape[1];
    }
    return writer.reshaped(x, shape);
}

void requireReorderable(const Shape& shape)
{
    if (shape.size() > maxReorderedRank)
        refuse("TFLite Micro transposes and broadcasts at most {} axes, and this is {}", maxReorderedRank,
               describe(shape));
}

} // namespace

Value transposed(Writer& writer, const Value& x, const std::vector<int>& order)
{
    const Shape result = transposedView(x.shape, order).shape;
    std::vector<int> moving = order;
    std::erase_if(moving, [&](int axis) { return x.shape[axis] == 1; });
    if (std::ranges::is_sorted(moving))
        return writer.reshaped(x, result);
    if (x.rank() <= maxReorderedRank || moving.size() == order.size()) {
        requireReorderable(x.shape);
        return writer.add(schema::Code::TRANSPOSE, {x, writer.integers(order)}, result, x.format);
    }
    for (int& axis : moving)
        axis -= static_cast<int>(std::count(x.shape.begin(), x.shape.begin() + axis, 1));
    return writer.reshaped(transposed(writer, writer.reshaped(x, withoutOnes(x.shape)), moving), result);
}

Value sliced(Writer& writer, const Value& x, const op::Slice& slice)
{
    if (slice.shape == x.shape && std::ranges::count(slice.steps, 1) == x.rank())
        return x;
    if (x.rank() > maxRank)
        return axisByAxis(writer, x, [&](const Value& part, int axis) {
            return sliced(writer, part,
                          {{0, slice.starts[axis], 0},
                           {1, slice.steps[axis], 1},
                           {part.shape[0], slice.shape[axis], part.shape[2]}});
        });
    schema::StridedSliceT options;
    std::vector<int> stops;
    for (int axis = 0; axis < x.rank(); ++axis) {
        const int step = slice.steps[axis];
        stops.push_back(slice.starts[axis] + (slice.shape[axis] - 1) * step + (step > 0 ? 1 : -1));
        if (stops.back() < 0) // would count from the end
            options.open_stops |= 1 << axis;
    }
    return writer.add(schema::Code::STRIDED_SLICE,
                      {x, writer.integers(slice.starts), writer.integers(stops), writer.integers(slice.steps)},
                      slice.shape, x.format, options);
}

Value padded(Writer& writer, const Value& x, const op::Pad& pad)
{
    Shape shape = x.shape;
    std::vector<int> pairs;
    for (int axis = 0; axis < x.rank(); ++axis) {
        shape[axis] += pad.before[axis] + pad.after[axis];
        pairs.insert(pairs.end(), {pad.before[axis], pad.after[axis]});
    }
    if (shape == x.shape)
        return x;
    if (x.rank() > maxRank)
        return axisByAxis(writer, x, [&](const Value& part, int axis) {
            return padded(writer, part, {{0, pad.before[axis], 0}, {0, pad.after[axis], 0}, pad.value});
        });
    const Value amounts = writer.reshaped(writer.integers(pairs), {x.rank(), 2});
    if (pad.value == 0)
        return writer.add(schema::Code::PAD, {x, amounts}, shape, x.format);
    return writer.add(schema::Code::PADV2, {x, amounts, writer.constant({{}, {pad.value}}, x.format)}, shape, x.format);
}

Value joined(Writer& writer, std::vector<Value> parts, int axis)
{
    while (parts.size() > 1) {
        std::vector<Value> larger;
        for (auto first = parts.begin(); first != parts.end();) {
            const std::vector<Value> group(first,
                                           first + std::min<std::ptrdiff_t>(maxJoinedParts, parts.end() - first));
            Shape shape = first->shape;
            shape[axis] = 0;
            for (const Value& part : group)
                shape[axis] += part.shape[axis];
            larger.push_back(group.size() == 1 ? *first
                                               : writer.add(schema::Code::CONCATENATION, group, shape, first->format,
                                                            schema::ConcatenationT{.axis = axis}));
            first += std::ssize(group);
        }
        parts = std::move(larger);
    }
    return parts.front();
}

Value translate(const Site& site, const op::Reshape&)
{
    return site.operands[0];
}

Value translate(const Site& site, const op::Transpose& transpose)
{
    return transposed(site.writer, site.operand(), transpose.order);
}

Value translate(const Site& site, const op::Slice& slice)
{
    return sliced(site.writer, site.operand(), slice);
}

Value translate(const Site& site, const op::Broadcast& broadcast)
{
    requireReorderable(broadcast.shape);
    const Value x = site.operand();
    return site.writer.add(schema::Code::BROADCAST_TO, {x, site.writer.integers(broadcast.shape)}, broadcast.shape,
                           x.format);
}

Value translate(const Site& site, const op::Pad& pad)
{
    return padded(site.writer, site.writer.rescaled(site.operand(), site.format), pad);
}

Value translate(const Site& site, const op::Concat& concat)
{
    std::vector<Value> parts;
    for (int position = 0; position < std::ssize(site.operands); ++position)
        parts.push_back(site.writer.rescaled(site.operand(position), site.format));
    return joined(site.writer, std::move(parts), concat.axis);
}

Value translate(const Site& site, const op::Gather& gather)
{
    const Value x = site.operand();
    Value indices = site.operand(1);
    // TFLite takes no index outside the axis.
    if (const auto* fixed = (*site.program.graph)[site.node().inputs[1]].as<op::Constant>()) {
        std::vector<int> elements;
        for (const float index : *fixed->values)
            elements.push_back(gatherIndex(index, x.shape[gather.axis]));
        indices = site.writer.reshaped(site.writer.integers(elements), indices.shape);
    } else if (x.shape == Shape{2}) { // a mask's table, whose second entry serves every index but 0
        indices = arithmetic(site.writer, schema::Code::MINIMUM, indices, site.writer.integers({1}), indices.format);
    }
    return site.writer.add(schema::Code::GATHER, {x, indices}, site.node().shape, x.format,
                           schema::GatherT{.axis = gather.axis});
}

} // namespace binpoint::tflite
