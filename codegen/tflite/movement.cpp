#include "codegen/tflite/translation.h"

#include <algorithm>
#include <functional>

namespace binpoint::tflite {
namespace {

/// The most that TFLite Micro's kernel takes.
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

/// The same transposition without axes of length 1, and with those merged that stay neighbours.
std::pair<Shape, std::vector<int>> withFewestAxes(const Shape& shape, std::vector<int> order)
{
    std::erase_if(order, [&](int axis) { return shape[axis] == 1; });
    const auto isLong = [](int length) { return length > 1; };
    std::map<int, int> lengths; // by the first axis of each run
    std::vector<int> runs;
    for (std::size_t i = 0; i < order.size(); ++i) {
        if (i == 0 || std::find_if(shape.begin() + order[i - 1] + 1, shape.end(), isLong) != shape.begin() + order[i])
            runs.push_back(order[i]);
        lengths.try_emplace(runs.back(), 1).first->second *= shape[order[i]];
    }
    Shape merged;
    for (const auto& [first, length] : lengths)
        merged.push_back(length);
    for (int& run : runs)
        run = static_cast<int>(std::distance(lengths.begin(), lengths.find(run)));
    return {merged, runs};
}

/// CMSIS-NN has a kernel for swapping the last two of 2 or 4 axes, whose offsets have 16 bits.
bool isSafeToTranspose(const Shape& shape, const std::vector<int>& order)
{
    constexpr int longest = 8192;
    const bool swapsLastTwo = shape.size() == 2 || order == std::vector{0, 1, 3, 2};
    return shape.size() <= maxRank && (!swapsLastTwo || std::ranges::max(shape) <= longest);
}

/// One step of a transposition with too many axes: the first axis that is out of place is brought there.
Value transposedInSteps(Writer& writer, const Value& x, const std::vector<int>& order)
{
    std::vector<int> step = identityOrder(x.rank());
    const auto place = std::ranges::mismatch(step, order).in1;
    const auto axis = step.begin() + order[place - step.begin()];
    std::rotate(place, axis, axis + 1);
    return transposed(writer, transposed(writer, x, step), permuted(inverseOrder(step), order));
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

} // namespace

Value transposed(Writer& writer, const Value& x, const std::vector<int>& order)
{
    const Shape result = permuted(x.shape, order);
    const auto [fewest, fewestOrder] = withFewestAxes(x.shape, order);
    if (fewest.size() < 2)
        return writer.reshaped(x, result);
    if (x.format == QFormat::index()) { // TFLite Micro transposes no int32
        const Value few = writer.withFewAxes(x);
        const Value reals = writer.reshaped(writer.add(schema::Code::CAST, {few}, few.shape, {}), x.shape);
        const Value moved = writer.withFewAxes(transposed(writer, reals, order));
        return writer.reshaped(writer.add(schema::Code::CAST, {moved}, moved.shape, x.format), result);
    }
    if (isSafeToTranspose(x.shape, order))
        return writer.add(schema::Code::TRANSPOSE, {x, writer.integers(order)}, result, x.format);
    if (fewest.size() == 2) {
        const Value planes = writer.reshaped(x, {1, fewest[0], fewest[1]});
        return writer.reshaped(transposed(writer, planes, {0, 2, 1}), result);
    }
    const auto reorder = fewest.size() <= maxRank ? transposed : transposedInSteps;
    return writer.reshaped(reorder(writer, writer.reshaped(x, fewest), fewestOrder), result);
}

Value broadcast(Writer& writer, const Value& x, const Shape& shape)
{
    if (shape == x.shape)
        return x;
    if (x.rank() > maxRank + 1) // this kernel takes one more than the others
        return axisByAxis(writer, x, [&](const Value& part, int axis) {
            return broadcast(writer, part, {part.shape[0], shape[axis], part.shape[2]});
        });
    return writer.add(schema::Code::BROADCAST_TO, {x, writer.integers(shape)}, shape, x.format);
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

Value translate(const Site& site, const op::Broadcast& repeat)
{
    return broadcast(site.writer, site.operand(), repeat.shape);
}

Value translate(const Site& site, const op::Pad& pad)
{
    return padded(site.writer, site.writer.rescaled(site.operand(), site.format), pad);
}

Value translate(const Site& site, const op::Concat& concat)
{
    const bool merges = site.shape().size() > maxRank;
    std::vector<Value> parts;
    for (int position = 0; position < std::ssize(site.operands); ++position)
        parts.push_back(site.writer.rescaled(
            merges ? site.operandAround({concat.axis}, position) : site.operand(position), site.format));
    return joined(site.writer, std::move(parts), merges ? 1 : concat.axis);
}

Value translate(const Site& site, const op::Gather& gather)
{
    Writer& writer = site.writer;
    const bool merges = std::max(site.shape().size(), site.operandShape().size()) > maxRank;
    const int count = static_cast<int>(elementCount(site.operandShape(1)));
    Value x = merges ? site.operandAround({gather.axis}) : site.operand();
    const Value indices = merges ? writer.reshaped(site.operands[1], {count}) : site.operand(1);
    const Shape shape = merges ? Shape{x.shape[0], count, x.shape[2]} : site.shape();
    const bool holdsIndices = x.format == QFormat::index(); // TFLite Micro gathers no int32
    if (holdsIndices)
        x = writer.add(schema::Code::CAST, {x}, x.shape, {});
    const Value result = writer.add(schema::Code::GATHER, {x, indices}, shape, x.format,
                                    schema::GatherT{.axis = merges ? 1 : gather.axis});
    return holdsIndices ? writer.add(schema::Code::CAST, {result}, shape, QFormat::index()) : result;
}

} // namespace binpoint::tflite
