#include "model/compose/layers.h"
#include "model/import/array_functions.h"
#include "model/import/onnx/operators.h"

#include <algorithm>

/// Operators that rearrange, repeat, join and pad.
namespace binpoint::onnx_import {
namespace {

Value reshaped(Call& call, Shape shape)
{
    if (elementCount(checkedShape(shape)) != elementCount(call.shape(0)))
        refuse("{} cannot be reshaped to {}; is the batch size or the input's shape another than at export?",
               describe(call.shape(0)), describe(shape));
    if (elementCount(shape) == 0)
        return Value::of(Array{std::move(shape), {}});
    return Value::of(call.builder.reshape(call.operand(0), std::move(shape)));
}

Value reshape(Call& call)
{
    const Shape from = call.shape(0);
    Shape shape = call.list("shape", 1);
    if (call.node.integer("allowzero", 0) == 0)
        for (std::size_t axis = 0; axis < std::min(shape.size(), from.size()); ++axis)
            shape[axis] = shape[axis] == 0 ? from[axis] : shape[axis];
    if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
        *open = 1;
        *open = static_cast<int>(elementCount(from) / std::max<std::int64_t>(elementCount(checkedShape(shape)), 1));
    }
    return reshaped(call, shape);
}

Value flatten(Call& call)
{
    const Shape shape = call.shape(0);
    const int axis = call.node.integer("axis", 1) == call.rank(0) ? call.rank(0) : call.axis(1);
    return reshaped(call, {checkedExtent(elementCount({shape.begin(), shape.begin() + axis})),
                           checkedExtent(elementCount({shape.begin() + axis, shape.end()}))});
}

Value squeeze(Call& call)
{
    constexpr int dropped = -1;
    Shape shape = call.shape(0);
    const std::vector<int> axes = call.list("axes", 1);
    for (const int axis : axes)
        shape[resolveAxis(axis, call.rank(0))] = dropped;
    std::erase(shape, axes.empty() ? 1 : dropped);
    return reshaped(call, shape);
}

Value unsqueeze(Call& call)
{
    Shape shape = call.shape(0);
    std::vector<int> axes = call.list("axes", 1);
    const int rank = static_cast<int>(checkedShape(Shape(shape.size() + axes.size(), 1)).size());
    for (int& axis : axes)
        axis = resolveAxis(axis, rank);
    std::ranges::sort(axes);
    if (std::ranges::adjacent_find(axes) != axes.end())
        refuse("it names an axis twice");
    for (const int axis : axes)
        shape.insert(shape.begin() + axis, 1);
    return reshaped(call, shape);
}

NodeId transpose(Call& call)
{
    std::vector<int> reversed = countFrom(0, call.rank(0));
    std::ranges::reverse(reversed);
    return call.builder.transpose(call.operand(0), call.node.integers("perm", reversed));
}

NodeId expand(Call& call)
{
    return call.builder.broadcast(call.operand(0), broadcastShapes(call.shape(0), checkedShape(call.integers(1))));
}

Value joined(Conversion& conversion, const std::vector<Value>& values, int axis)
{
    std::vector<NodeId> operands;
    for (const Value& value : values)
        if (elementCount(conversion.shape(value)) > 0)
            operands.push_back(conversion.node(value));
    return operands.empty() ? values.at(0) : Value::of(conversion.builder.concat(operands, axis), values[0].type);
}

std::vector<Value> allOperands(const Call& call)
{
    std::vector<Value> values{call.value(0)};
    for (int i = 1; i < call.operandCount(); ++i)
        values.push_back(call.value(i));
    return values;
}

std::vector<Value> pieces(Call& call, const std::vector<int>& lengths)
{
    const int axis = call.axis(0);
    Shape shape = call.shape(0);
    const int whole = shape[axis];
    std::vector<Value> values;
    int start = 0;
    for (const int length : lengths) {
        shape[axis] = checkedExtent(length);
        values.push_back(length == 0
                             ? Value::of(Array{shape, {}}, call.type(0))
                             : Value::of(call.builder.slice(call.operand(0), axis, start, length), call.type(0)));
        start += length;
    }
    if (start != whole)
        refuse("its pieces add up to {}, but the axis has {} elements", start, whole);
    return values;
}

/// The last may be shorter.
std::vector<int> equalLengths(int whole, int length)
{
    std::vector<int> lengths(whole / std::max(length, 1), length);
    if (length > 0 && whole % length > 0)
        lengths.push_back(whole % length);
    return lengths;
}

Results split(Call& call)
{
    std::vector<int> lengths = call.list("split", 1);
    const int count = std::max(static_cast<int>(call.node.outputs.size()), 1);
    if (call.node.integer("num_outputs", count) != count)
        refuse("its num_outputs is {}, but it has {} outputs", call.node.integer("num_outputs"), count);
    const int whole = call.shape(0)[call.axis(0)];
    return pieces(call, lengths.empty() ? equalLengths(whole, (whole + count - 1) / count) : lengths);
}

Value sequenceOf(std::vector<Value> values)
{
    return {.sequence = std::make_shared<const std::vector<Value>>(std::move(values))};
}

const std::vector<Value>& items(const Call& call)
{
    if (!call.value(0).sequence || call.value(0).sequence->empty())
        refuse("it takes a sequence with something in it");
    return *call.value(0).sequence;
}

Value splitToSequence(Call& call)
{
    const int axis = call.axis(0);
    const int whole = call.shape(0)[axis];
    const bool keepsAxis = call.node.integer("keepdims", 1) != 0;
    if (call.has(1))
        return sequenceOf(
            pieces(call, call.rank(1) == 0 ? equalLengths(whole, toInt(call.scalar(1))) : call.integers(1)));
    std::vector<Value> values = pieces(call, equalLengths(whole, 1));
    Shape shape = call.shape(0);
    shape.erase(shape.begin() + axis);
    if (!keepsAxis)
        for (Value& value : values)
            value.node = call.builder.reshape(call.conversion.node(value), shape);
    return sequenceOf(values);
}

Value sequenceAt(Call& call)
{
    return items(call)[resolveAxis(toInt(call.scalar(1)), static_cast<int>(items(call).size()))];
}

Value concatFromSequence(Call& call)
{
    std::vector<Value> values = items(call);
    const int axis = call.node.integer("axis");
    if (call.node.integer("new_axis", 0) != 0)
        for (Value& value : values)
            value = Value::of(expandDims(call.builder, call.conversion.node(value), axis), value.type);
    return joined(call.conversion, values, axis);
}

NodeId pad(Call& call)
{
    const int rank = call.rank(0);
    const std::vector<int> pads = call.list("pads", 1);
    const std::vector<int> axes = call.has(3) ? call.integers(3) : countFrom(0, rank);
    if (pads.size() != 2 * axes.size())
        refuse("it has {} pads for {} axes", pads.size(), axes.size());
    for (const int amount : pads)
        checkedExtent(std::abs(amount));
    std::vector<int> before(rank);
    std::vector<int> after(rank);
    for (std::size_t i = 0; i < axes.size(); ++i) {
        before[resolveAxis(axes[i], rank)] = pads[i];
        after[resolveAxis(axes[i], rank)] = pads[i + axes.size()];
    }
    const std::string mode = call.node.choice("mode", {"constant", "reflect", "edge", "wrap"});
    if (mode == "constant") {
        const bool hasValue = call.has(2) && elementCount(call.shape(2)) > 0;
        return call.builder.pad(call.operand(0), before, after,
                                hasValue ? call.scalar(2) : call.node.real("value", 0.0F));
    }
    const std::map<std::string, Border> borders{
        {"reflect", Border::Reflect}, {"edge", Border::Edge}, {"wrap", Border::Wrap}};
    call.node.disregard("value");
    call.disregard(2);
    // onnxruntime crops first, so what a negative pad removes does not come back in the border.
    const auto takeCrops = [](std::vector<int>& amounts) {
        std::vector<int> crops;
        for (int& amount : amounts) {
            crops.push_back(std::min(amount, 0));
            amount -= crops.back();
        }
        return crops;
    };
    const NodeId cropped = call.builder.pad(call.operand(0), takeCrops(before), takeCrops(after));
    return padWithBorder(call.builder, cropped, before, after, borders.at(mode));
}

/// N, C, H, W and the block's size.
std::array<int, 5> blockShape(const Call& call)
{
    const Shape shape = call.shape(0);
    const int block = call.node.integer("blocksize");
    constexpr int largestBlock = 1 << 13;
    if (shape.size() != 4 || block < 1 || block > largestBlock)
        refuse("blocks of {} do not fit a tensor of {}", block, describe(shape));
    return {shape[0], shape[1], shape[2], shape[3], block};
}

// These two work with the channels last, where their neighbours keep them.

NodeId depthToSpace(Call& call)
{
    Builder& builder = call.builder;
    const auto [n, c, h, w, block] = blockShape(call);
    const int depth = c / (block * block);
    NodeId x = toChannelsLast(builder, call.operand(0));
    if (call.node.choice("mode", {"DCR", "CRD"}) == "CRD")
        x = builder.transpose(builder.reshape(x, {n, h, w, depth, block, block}), {0, 1, 4, 2, 5, 3});
    else
        x = builder.transpose(builder.reshape(x, {n, h, w, block, block, depth}), {0, 1, 3, 2, 4, 5});
    return toChannelsFirst(builder, builder.reshape(x, {n, h * block, w * block, depth}));
}

NodeId spaceToDepth(Call& call)
{
    Builder& builder = call.builder;
    const auto [n, c, h, w, block] = blockShape(call);
    NodeId x = builder.reshape(toChannelsLast(builder, call.operand(0)), {n, h / block, block, w / block, block, c});
    x = builder.transpose(x, {0, 1, 3, 2, 4, 5});
    return toChannelsFirst(builder, builder.reshape(x, {n, h / block, w / block, c * block * block}));
}

} // namespace

Operators shapeOperators()
{
    return {
        {"Concat", "axis",
         [](Call& call) { return joined(call.conversion, allOperands(call), call.node.integer("axis")); }},
        {"ConcatFromSequence", "axis new_axis", concatFromSequence},
        {"DepthToSpace", "blocksize mode", depthToSpace},
        {"Expand", "", expand},
        {"Flatten", "axis", flatten},
        {"Pad", "mode pads value", pad},
        {"Reshape", "allowzero shape", reshape},
        {"SequenceAt", "", sequenceAt},
        {"SequenceConstruct", "", [](Call& call) { return sequenceOf(allOperands(call)); }},
        {"SpaceToDepth", "blocksize", spaceToDepth},
        {"Split", "axis num_outputs split", split},
        {"SplitToSequence", "axis keepdims", splitToSequence},
        {"Squeeze", "axes", squeeze},
        {"Tile", "", [](Call& call) { return tile(call.builder, call.operand(0), call.integers(1)); }},
        {"Transpose", "perm", transpose},
        {"Unsqueeze", "axes", unsqueeze},
    };
}

} // namespace binpoint::onnx_import
