#include "model/import/onnx/operators.h"

#include <algorithm>
#include <cmath>

/// Quantized weights are read as the reals that they stand for. Tensors between layers are not rounded, but keep their
/// limits, because quantizers leave out a ReLU or a Clip that those limits imply.
namespace binpoint::onnx_import {
namespace {

using Grid = std::pair<Array, Array>;

/// The scale or the zero point, shaped to broadcast against the first operand.
Array parameter(const Call& call, int index)
{
    if (!call.has(index))
        return {{}, {0}};
    Array array = call.constant(index);
    if (array.values.size() == 1) {
        call.node.disregard("axis");
        call.node.disregard("block_size");
        return {{}, array.values};
    }
    const int axis = call.axis(1);
    const int block = call.node.integer("block_size", 0);
    if (block < 1)
        return {alongAxis(static_cast<int>(array.values.size()), axis, call.rank(0)), array.values};

    const Shape shape = call.shape(0);
    Shape blocks = shape;
    blocks[axis] = (shape[axis] - 1) / block + 1;
    if (array.shape != blocks || array.values.empty())
        refuse("'{}' is {}, but has to be {}", call.node.inputs[index], describe(array.shape), describe(blocks));
    const auto [outer, length, inner] = splitAt(shape, {axis, 1});
    Array spread{shape};
    for (int i = 0; i < outer * length * inner; ++i)
        spread.values.push_back(
            array.values[(i / inner / length * blocks[axis] + i / inner % length / block) * inner + i % inner]);
    return spread;
}

/// Whether the node's values are known to lie between the limits. A model's input is taken as it is.
bool staysWithin(const Builder& builder, NodeId id, float low, float high)
{
    while (builder[id].is<op::Reshape, op::Transpose, op::Slice, op::Pool>())
        id = builder[id].inputs[0];
    const Node& node = builder[id];
    const auto* unary = node.as<op::Unary>();
    if (node.is<op::Softmax>() || (unary && unary->curve.kind == Curve::Kind::Sigmoid))
        return low <= 0 && high >= 1;
    return node.is<op::Input>() || (node.clamp.low >= low && node.clamp.high[0] <= high);
}

/// Fewer than 8 bits are stored as 8.
FileScale fileScaleOf(const Grid& grid, ElementType type)
{
    return {grid.first.values[0], toInt(grid.second.values[0]), std::max(type.bits, 8),
            type.kind == ElementType::Kind::Signed};
}

Value quantize(Call& call)
{
    Builder& builder = call.builder;
    constexpr int uint8Code = 2;
    const int code = call.node.integer("output_dtype", 0);
    const ElementType type = call.has(2) ? call.type(2) : ElementType::fromCode(code == 0 ? uint8Code : code);
    if (!type.isInteger())
        refuse("quantizing to anything but integers is not supported; open the float model");
    const NodeId x = call.operand(0);
    const Grid grid{parameter(call, 1), parameter(call, 2)};
    if (call.isConstant(0)) {
        Array steps = builder.array(builder.binary(op::Binary::Kind::Divide, x, builder.constant(grid.first)));
        std::ranges::for_each(steps.values, [](float& value) { value = std::nearbyint(value); });
        const NodeId rounded = builder.constant(std::move(steps));
        return Value::of(
            builder.clamp(builder.sum(rounded, builder.constant(grid.second)), type.lowest(), type.highest()), type);
    }
    if (grid.first.values.size() != 1 || grid.second.values.size() != 1)
        refuse("quantizing a computed tensor by channel is not supported; open the float model");
    const float step = grid.first.values[0];
    const float low = (type.lowest() - grid.second.values[0]) * step;
    const float high = (type.highest() - grid.second.values[0]) * step;
    // Fixed ranges such as a softmax's stop one step short of their round limit.
    const bool needsClamp = !staysWithin(builder, x, low, high + step * 1.001F);
    const NodeId limited = needsClamp ? builder.clamp(x, low, high) : x;
    builder.setFileScale(limited, fileScaleOf(grid, type));
    return {.node = limited, .type = type, .grid = std::make_shared<const Grid>(grid)};
}

Value dequantize(Call& call)
{
    Builder& builder = call.builder;
    const Grid grid{parameter(call, 1), parameter(call, 2)};
    if (const Value& value = call.value(0); value.grid && *value.grid == grid)
        return Value::of(value.node, ElementType{});
    const NodeId x = call.operand(0);
    const NodeId steps = builder.difference(x, builder.constant(grid.second));
    const NodeId reals = builder.product(steps, builder.constant(grid.first));
    if (grid.first.values.size() == 1 && grid.second.values.size() == 1 && call.type(0).isInteger()) {
        builder.setFileScale(reals, fileScaleOf(grid, call.type(0)));
        if (builder[x].is<op::Input>()) // the model takes the integers themselves
            builder.setFileScale(x, fileScaleOf({{{}, {1}}, {{}, {0}}}, call.type(0)));
    }
    return Value::of(reals, ElementType{});
}

} // namespace

Operators quantizationOperators()
{
    return {
        {"DequantizeLinear", "axis block_size [output_dtype]", dequantize},
        {"QuantizeLinear", "axis block_size output_dtype [precision] [saturate]", quantize},
    };
}

} // namespace binpoint::onnx_import
