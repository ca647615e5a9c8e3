#include "model/compose/layers.h"
#include "model/import/onnx/operators.h"

#include <algorithm>

/// Reductions and normalisations.
namespace binpoint::onnx_import {
namespace {

using ReduceKind = op::Reduce::Kind;

/// A reduction that keeps the axes.
using Reduction = std::function<NodeId(Builder&, NodeId, const std::vector<int>&)>;

Reduction plain(ReduceKind kind)
{
    return [kind](Builder& builder, NodeId x, const std::vector<int>& axes) {
        return axes.empty() ? x : builder.reduce(kind, x, axes, true);
    };
}

NodeId sumOfSizes(Builder& builder, NodeId x, const std::vector<int>& axes)
{
    return plain(ReduceKind::Sum)(builder, builder.unary(x, {Curve::Kind::Abs}), axes);
}

NodeId sumOfSquares(Builder& builder, NodeId x, const std::vector<int>& axes)
{
    return plain(ReduceKind::Sum)(builder, builder.product(x, x), axes);
}

Reduction followedBy(const Reduction& reduction, Curve::Kind curve)
{
    return [=](Builder& builder, NodeId x, const std::vector<int>& axes) {
        return builder.unary(reduction(builder, x, axes), {curve});
    };
}

NodeId logSumExp(Builder& builder, NodeId x, const std::vector<int>& axes)
{
    const NodeId largest = plain(ReduceKind::Max)(builder, x, axes);
    const NodeId shares = builder.unary(builder.difference(x, largest), {Curve::Kind::Exp});
    return builder.sum(largest, followedBy(plain(ReduceKind::Sum), Curve::Kind::Log)(builder, shares, axes));
}

/// Multiplies the halves of an axis until one element is left.
NodeId productOver(Builder& builder, NodeId x, const std::vector<int>& axes)
{
    for (const int axis : axes)
        while (builder.shape(x)[axis] > 1) {
            const int length = builder.shape(x)[axis];
            const NodeId front = builder.slice(x, axis, 0, length / 2);
            const NodeId pairs = builder.product(front, builder.slice(x, axis, length / 2, length / 2));
            x = length % 2 == 0 ? pairs : builder.concat({pairs, builder.slice(x, axis, length - 1, 1)}, axis);
        }
    return x;
}

NodeId reduce(Call& call, const Reduction& reduction)
{
    std::vector<int> axes = call.list("axes", 1);
    if (call.node.integer("noop_with_empty_axes", 0) == 0 && axes.empty())
        axes = countFrom(0, call.rank(0));
    Shape remaining = call.shape(0);
    for (int& axis : axes) {
        axis = resolveAxis(axis, call.rank(0));
        remaining[axis] = -1;
    }
    std::erase(remaining, -1);
    const NodeId result = reduction(call.builder, call.operand(0), axes);
    return call.node.integer("keepdims", 1) != 0 ? result : call.builder.reshape(result, remaining);
}

Operator reducer(std::string_view name, const Reduction& reduction)
{
    return {name, "axes keepdims noop_with_empty_axes", [reduction](Call& call) { return reduce(call, reduction); }};
}

void checkBatchNorm(const FileNode& node)
{
    const bool givesStatistics = std::ranges::count(node.outputs, "") + 1 < std::ssize(node.outputs);
    if (node.integer("training_mode", 0) != 0 || givesStatistics)
        refuse("BatchNormalization is in training mode; export the model for inference, after model.eval()");
    if (node.integer("spatial", 1) == 0)
        refuse("BatchNormalization with spatial = 0 is not supported; export the model at opset 9 or later");
}

float epsilon(const Call& call)
{
    return call.node.real("epsilon", 1e-5F);
}

NodeId batchNormalization(Call& call)
{
    // In these opsets the statistics as outputs are all that marks training mode, even where nothing uses them.
    if (call.opset() >= 7 && call.opset() < 14 && call.node.outputs.size() > 1)
        refuse("BatchNormalization is in training mode; export the model for inference, after model.eval()");
    const int rank = call.rank(0);
    const Shape shape = rank < 2 ? Shape(rank, 1) : alongAxis(call.shape(0)[1], 1, rank);
    const auto list = [&](int index) {
        if (elementCount(call.shape(index)) != elementCount(shape))
            refuse("'{}' does not have one value for each of {} channels", call.node.inputs[index],
                   elementCount(shape));
        return call.constant(index).values;
    };
    return batchNorm(call.builder, call.operand(0), {shape, list(3), list(4), list(1), list(2), epsilon(call)});
}

/// An operand with one value for each channel, or for each group of them, shaped to broadcast against the first.
NodeId perChannel(Call& call, int index)
{
    const int channels = call.shape(0)[resolveAxis(1, call.rank(0))];
    const NodeId list = call.operand(index);
    const int count = call.builder[list].size();
    const NodeId spread = call.builder.broadcast(call.builder.reshape(list, {count, 1}), {count, channels / count});
    return call.builder.reshape(spread, alongAxis(channels, 1, call.rank(0)));
}

NodeId instanceNormalization(Call& call)
{
    const NodeId x = call.operand(0);
    const NodeId scale = perChannel(call, 1);
    return normalization(call.builder, x, countFrom(2, call.rank(0) - 2), epsilon(call), true, scale,
                         perChannel(call, 2));
}

NodeId groupNormalization(Call& call)
{
    Builder& builder = call.builder;
    const NodeId x = call.operand(0);
    const NodeId scale = perChannel(call, 1);
    const NodeId offset = perChannel(call, 2);
    const Shape shape = call.shape(0);
    const int groups = call.node.integer("num_groups");
    if (groups < 1 || shape[1] % groups != 0)
        refuse("{} channels cannot form {} groups", shape[1], groups);
    const NodeId first = builder.nextId();
    NodeId result = builder.reshape(x, {shape[0], groups, builder[x].size() / shape[0] / groups});
    result = builder.reshape(normalization(builder, result, {2}, epsilon(call), true), shape);
    result = builder.sum(builder.product(result, scale), offset);
    builder.markInner(first + 1);
    return result;
}

std::vector<int> trailingAxes(const Call& call)
{
    return countFrom(call.axis(-1), call.rank(0) - call.axis(-1));
}

Results layerNormalization(Call& call)
{
    Builder& builder = call.builder;
    const NodeId x = call.operand(0);
    const NodeId scale = call.operand(1);
    const std::vector<int> axes = trailingAxes(call);
    const NodeId result = normalization(builder, x, axes, epsilon(call), true, scale, call.optionalOperand(2));
    if (!call.wants(1) && !call.wants(2))
        return result;
    const NodeId mean = builder.reduce(ReduceKind::Mean, x, axes, true);
    const NodeId centred = builder.difference(x, mean);
    NodeId variance = builder.reduce(ReduceKind::Mean, builder.product(centred, centred), axes, true);
    variance = builder.sum(variance, builder.scalar(epsilon(call)));
    return std::vector{Value::of(result), Value::of(mean),
                       Value::of(builder.unary(variance, {Curve::Kind::Power, -0.5F}))};
}

NodeId rmsNormalization(Call& call)
{
    const NodeId x = call.operand(0);
    return normalization(call.builder, x, trailingAxes(call), epsilon(call), false, call.operand(1));
}

/// These two have no epsilon; this one only keeps zeros from becoming NaN.
constexpr float vanishing = 1e-36F;

NodeId meanVarianceNormalization(Call& call)
{
    return normalization(call.builder, call.operand(0), call.node.integers("axes", {0, 2, 3}), vanishing, true);
}

NodeId lpNormalization(Call& call)
{
    Builder& builder = call.builder;
    const NodeId x = call.operand(0);
    const int order = call.node.integer("p", 2);
    if (order == 2)
        return l2Normalize(builder, x, call.axis(-1), vanishing);
    if (order != 1)
        refuse("LpNormalization has no p = {}", order);
    return builder.binary(op::Binary::Kind::Divide, x,
                          builder.clamp(sumOfSizes(builder, x, {call.axis(-1)}), vanishing));
}

} // namespace

Operators normalizationOperators()
{
    return {
        {"BatchNormalization", "epsilon [is_test] [momentum] spatial training_mode", batchNormalization,
         checkBatchNorm},
        {"GroupNormalization", "epsilon num_groups [stash_type]", groupNormalization},
        {"InstanceNormalization", "epsilon", instanceNormalization},
        {"LayerNormalization", "axis epsilon [stash_type]", layerNormalization},
        {"LpNormalization", "axis p", lpNormalization},
        {"MeanVarianceNormalization", "axes", meanVarianceNormalization},
        {"RMSNormalization", "axis epsilon [stash_type]", rmsNormalization},
        reducer("ReduceL1", sumOfSizes),
        reducer("ReduceL2", followedBy(sumOfSquares, Curve::Kind::Sqrt)),
        reducer("ReduceLogSum", followedBy(plain(ReduceKind::Sum), Curve::Kind::Log)),
        reducer("ReduceLogSumExp", logSumExp),
        reducer("ReduceMax", plain(ReduceKind::Max)),
        reducer("ReduceMean", plain(ReduceKind::Mean)),
        reducer("ReduceMin", plain(ReduceKind::Min)),
        reducer("ReduceProd", productOver),
        reducer("ReduceSum", plain(ReduceKind::Sum)),
        reducer("ReduceSumSquare", sumOfSquares),
    };
}

} // namespace binpoint::onnx_import
