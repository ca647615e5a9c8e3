#include "codegen/tflite/translation.h"

#include <array>

namespace binpoint::tflite {
namespace {

using enum schema::Code;

/// The operands' shapes with neighbouring axes merged where both broadcast alike, if there are more than TFLite's 4.
std::array<Shape, 2> broadcastable(const Shape& a, const Shape& b)
{
    constexpr std::size_t maxRank = 4;
    if (a.size() <= maxRank)
        return {a, b};
    std::array<Shape, 2> merged;
    auto& [left, right] = merged;
    for (std::size_t axis = 0; axis < a.size(); ++axis) {
        if (a[axis] == 1 && b[axis] == 1)
            continue;
        if (left.empty() || (left.back() == 1) != (a[axis] == 1) || (right.back() == 1) != (b[axis] == 1)) {
            left.push_back(1);
            right.push_back(1);
        }
        left.back() *= a[axis];
        right.back() *= b[axis];
    }
    if (left.size() > maxRank)
        refuse("TFLite Micro cannot broadcast {} against {}", describe(a), describe(b));
    return merged;
}

/// Two operands of one size keep the shape that the first already has, which saves reshaping both.
std::array<Value, 2> operandsOf(const Site& site)
{
    const auto [left, right] = broadcastable(site.operandShape(0), site.operandShape(1));
    const bool alike = left == right && site.operands[0].rank() <= 4;
    return {site.writer.reshaped(site.operands[0], alike ? site.operands[0].shape : left),
            site.writer.reshaped(site.operands[1], alike ? site.operands[0].shape : right)};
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
Value integerSum(const Site& site, AxisRange axes)
{
    Writer& writer = site.writer;
    const Value x = transposed(writer, site.operandAround(axes), {0, 2, 1});
    const int length = x.shape.back();
    const int rows = site.node().size();
    const Value ones = writer.constant({{1, length}, std::vector<float>(length, 1)}, QFormat{8, 0});
    const Value zero = writer.scaledIntegers({1}, schema::Type::INT32, std::string(4, '\0'), {x.format->fraction}, 0);
    return writer.add(FULLY_CONNECTED, {writer.reshaped(x, {rows, length}), ones, zero}, {rows, 1}, site.format,
                      schema::FullyConnectedT{});
}

} // namespace

Value arithmetic(Writer& writer, schema::Code code, const Value& a, const Value& b, Format format,
                 schema::Activation activation)
{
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
    const std::array<Value, 2> operands = operandsOf(site);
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
        site.requireFloat("a division");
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
    site.requireFloat("a comparison");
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
    return writer.add(BATCH_MATMUL,
                      {writer.reshaped(site.operands[0], matrices(site.operandShape(0))),
                       writer.reshaped(site.operands[1], matrices(site.operandShape(1)))},
                      matrices(site.node().shape), site.format, schema::BatchMatMulT{});
}

Value translate(const Site& site, const op::Reduce& reduce)
{
    if (reduce.kind == op::Reduce::Kind::Sum && site.format)
        return integerSum(site, reduce.axes);
    static constexpr std::array codes{SUM, MEAN, REDUCE_MAX, REDUCE_MIN};
    // The fast kernels are those for a picture's two axes.
    const bool isPicture = site.node().rank() == 4 && reduce.axes == AxisRange{1, 2};
    const Value x = isPicture ? site.operand() : site.operandAround(reduce.axes);
    return reduced(site.writer, codes.at(static_cast<int>(reduce.kind)), x, isPicture ? reduce.axes : AxisRange{1},
                   keepsValues(site.node()) ? x.format : site.format);
}

Value translate(const Site& site, const op::Softmax& softmax)
{
    Writer& writer = site.writer;
    const Value x = transposed(writer, site.operandAround(softmax.axes), {0, 2, 1});
    const Value rows = writer.reshaped(x, {x.shape[0] * x.shape[1], x.shape[2]});
    const Value shares = writer.add(SOFTMAX, {rows}, rows.shape, site.format, schema::SoftmaxT{.beta = 1});
    return transposed(writer, writer.reshaped(shares, x.shape), {0, 2, 1});
}

Value translate(const Site& site, const op::Normalize& normalize)
{
    site.requireFloat("a normalisation");
    Writer& writer = site.writer;
    Value x = site.operandAround(normalize.axes);
    if (normalize.centred)
        x = arithmetic(writer, SUB, x, reduced(writer, MEAN, x, {1}, {}), {});
    const Value variance = reduced(writer, MEAN, arithmetic(writer, MUL, x, x, {}), {1}, {});
    const Value guarded = arithmetic(writer, ADD, variance, writer.constant({{1}, {normalize.epsilon}}, {}), {});
    return arithmetic(writer, MUL, x, writer.map(RSQRT, {guarded}), {});
}

} // namespace binpoint::tflite
