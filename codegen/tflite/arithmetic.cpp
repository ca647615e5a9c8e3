#include "codegen/tflite/translation.h"

#include <algorithm>
#include <array>

namespace binpoint::tflite {
namespace {

using enum schema::Code;

/// Shapes of one rank, with neighbouring axes merged where both broadcast alike, if there are too many.
std::array<Shape, 2> broadcastable(const Shape& a, const Shape& b)
{
    if (a.size() <= maxRank)
        return {a, b};
    std::array<Shape, 2> merged{Shape{1}, Shape{1}};
    auto& [left, right] = merged;
    for (std::size_t axis = 0; axis < a.size(); ++axis) {
        if (a[axis] == 1 && b[axis] == 1)
            continue;
        if (left.back() * std::int64_t{right.back()} > 1 &&
            ((left.back() == 1) != (a[axis] == 1) || (right.back() == 1) != (b[axis] == 1))) {
            left.push_back(1);
            right.push_back(1);
        }
        left.back() *= a[axis];
        right.back() *= b[axis];
    }
    return merged;
}

/// Whether the operand only repeats as a whole.
bool endsLike(const Shape& operand, const Shape& result)
{
    const auto first = std::ranges::find_if(operand, [](int length) { return length > 1; });
    return std::equal(first, operand.end(), result.begin() + (first - operand.begin()));
}

/// In shapes that the operator can broadcast.
std::array<Value, 2> operandsOf(const Site& site, op::Binary::Kind kind)
{
    using enum op::Binary::Kind;
    Writer& writer = site.writer;
    const auto ranked = [&](int position) {
        return site.operandShape(position).empty() ? Shape(site.shape().size(), 1) : site.operandShape(position);
    };
    const std::array<Shape, 2> shapes = broadcastable(ranked(0), ranked(1));
    if (shapes[0] == shapes[1]) { // keeping the shape that the first already has saves reshaping both
        const Value first = writer.withFewAxes(site.operands[0]);
        return {first, writer.reshaped(site.operands[1], first.shape)};
    }
    const Shape result = broadcastShapes(shapes[0], shapes[1]);
    // CMSIS-NN loses its place in an operand that it repeats along the last two axes only.
    const bool isPicky = site.format && (kind == Maximum || kind == Minimum);
    const auto prepared = [&](int position) {
        const Value x = writer.reshaped(site.operands[position], shapes[position]);
        const bool spreads =
            result.size() > maxRank || (isPicky && !endsLike(x.shape, result)) || (kind == PRelu && position == 0);
        return spreads ? writer.withFewAxes(broadcast(writer, x, result)) : x;
    };
    return {prepared(0), prepared(1)};
}

Value reduced(Writer& writer, schema::Code code, const Value& x, AxisRange axes, Format format)
{
    Shape shape = x.shape;
    std::vector<int> listed;
    for (int axis = axes.first; axis < axes.first + axes.count; ++axis) {
        listed.push_back(axis);
        shape[axis] = 1;
    }
    return writer.add(code, {x, writer.integers(listed)}, shape, format, schema::ReduceT{.keep_axes = true});
}

/// A product with ones, because TensorFlow's reference kernel for an int8 SUM ignores the result's format.
Value integerSum(const Site& site, AxisRange axes, QFormat input, QFormat result)
{
    Writer& writer = site.writer;
    const Value x = transposed(writer, site.operandAround(axes), {0, 2, 1});
    const int length = x.shape.back();
    const int rows = x.shape[0] * x.shape[1];
    requireShiftWithin(result.fraction - input.fraction, shiftRoom(255 * std::int64_t{length}));
    const Value ones = writer.constant({{1, length}, std::vector<float>(length, 1)}, QFormat{8, 0});
    const Value zero = writer.scaledIntegers({1}, schema::Type::INT32, std::string(4, '\0'), {input.fraction}, 0);
    return writer.add(FULLY_CONNECTED, {writer.reshaped(x, {rows, length}), ones, zero}, {rows, 1}, result,
                      schema::FullyConnectedT{});
}

} // namespace

Value arithmetic(Writer& writer, schema::Code code, const Value& a, const Value& b, Format format,
                 schema::Activation activation)
{
    if (format && a.format && b.format && (code == ADD || code == SUB))
        requireShiftWithin(format->fraction - std::min(a.format->fraction, b.format->fraction), 18);
    if (format && a.format && b.format && (code == MUL || code == PRELU))
        requireShiftWithin(format->fraction - a.format->fraction - b.format->fraction, shiftRoom(255 * 255));
    Options options;
    if (code == ADD)
        options = schema::AddT{.activation = activation};
    else if (code == SUB)
        options = schema::SubT{.activation = activation};
    else if (code == MUL)
        options = schema::MulT{.activation = activation};
    else if (code == DIV)
        options = schema::DivT{.activation = activation};
    return writer.add(code, {a, b}, broadcastShapes(a.shape, b.shape), format, std::move(options));
}

Value translate(const Site& site, const op::Binary& binary)
{
    using enum op::Binary::Kind;
    Writer& writer = site.writer;
    const Format format = site.format;
    const std::array<Value, 2> operands = operandsOf(site, binary.kind);
    const auto fused = [&](schema::Code code) {
        return site.clamped(arithmetic(writer, code, operands[0], operands[1], format, site.fusedActivation()),
                            site.fusedActivation());
    };
    const auto plain = [&](schema::Code code, const Value& a, const Value& b) {
        return site.clamped(arithmetic(writer, code, a, b, format), schema::Activation::NONE);
    };
    const auto& [a, b] = operands;
    switch (binary.kind) {
    case Add:
        return fused(ADD);
    case Subtract:
        return fused(SUB);
    case Multiply:
        return fused(MUL);
    case Divide:
        return fused(DIV);
    case Maximum:
    case Minimum: {
        const Value first = writer.rescaled(a, format);
        return plain(binary.kind == Maximum ? MAXIMUM : MINIMUM, first, writer.rescaled(b, format));
    }
    case PRelu:
        return plain(PRELU, a, b);
    case Greater:
        break;
    }
    const Value holds = writer.test(GREATER, {a, b}, broadcastShapes(a.shape, b.shape));
    const Value flags = writer.add(SELECT_V2, {holds, writer.constant({{1}, {1}}, {}), writer.constant({{1}, {0}}, {})},
                                   broadcastShapes(holds.shape, {1}), {});
    return site.clamped(flags, schema::Activation::NONE);
}

Value translate(const Site& site, const op::MatMul&)
{
    const auto matrices = [](const Shape& shape) {
        const AxisSplit split = splitAt(shape, {static_cast<int>(shape.size()) - 2});
        return Shape{split.outer, split.length, split.inner};
    };
    Writer& writer = site.writer;
    if (const Format a = site.operands[0].format, b = site.operands[1].format; a && b && site.format)
        requireShiftWithin(site.format->fraction - a->fraction - b->fraction,
                           shiftRoom(std::int64_t{255} * 255 * site.operandShape().back()));
    return writer.add(BATCH_MATMUL,
                      {writer.reshaped(site.operands[0], matrices(site.operandShape(0))),
                       writer.reshaped(site.operands[1], matrices(site.operandShape(1)))},
                      matrices(site.shape()), site.format, schema::BatchMatMulT{});
}

Value translate(const Site& site, const op::Reduce& reduce)
{
    using enum op::Reduce::Kind;
    const Format input = site.operands[0].format;
    if (input && site.format && reduce.kind == Sum)
        return integerSum(site, reduce.axes, *input, *site.format);
    if (input && site.format && reduce.kind == Mean) {
        // Between equal formats, the Arduino library's MEAN rounds toward the stored 0.
        if (input == site.format)
            return averaged(site.writer, site.operandAround(reduce.axes));
        requireShiftWithin(site.format->fraction - input->fraction, 20);
    }
    static constexpr std::array codes{SUM, MEAN, REDUCE_MAX, REDUCE_MIN};
    // The fast kernels are those for a picture's two axes.
    const bool isPicture = site.shape().size() == 4 && reduce.axes == AxisRange{1, 2};
    const Value x = isPicture ? site.operand() : site.operandAround(reduce.axes);
    return reduced(site.writer, codes.at(static_cast<int>(reduce.kind)), x, isPicture ? reduce.axes : AxisRange{1},
                   reduce.kind == Max || reduce.kind == Min ? input : site.format);
}

Value translate(const Site& site, const op::Softmax& softmax)
{
    constexpr int finest = 24; // that the kernel takes; all shares are equal long before
    Writer& writer = site.writer;
    const Value x = transposed(writer, site.operandAround(softmax.axes), {0, 2, 1});
    Value rows = writer.reshaped(x, {x.shape[0] * x.shape[1], x.shape[2]});
    if (x.format && x.format->fraction > finest)
        rows = writer.rescaled(rows, QFormat{8, finest});
    const Value shares = writer.add(SOFTMAX, {rows}, rows.shape, site.format, schema::SoftmaxT{.beta = 1});
    return transposed(writer, writer.reshaped(shares, x.shape), {0, 2, 1});
}

} // namespace binpoint::tflite
