#include "model/compose/layers.h"
#include "model/import/array_functions.h"
#include "model/import/keras/layer_table.h"
#include "model/import/tensorflow_layers.h"

#include <algorithm>
#include <cmath>

namespace binpoint::keras {
namespace {

/// The input's extents along these axes, and 1 along the others.
Shape shapeAlong(const Call& call, const std::vector<int>& axes)
{
    const Shape input = call.builder.shape(call.x());
    Shape shape(input.size(), 1);
    for (const int axis : axes)
        shape[axis] = input[axis];
    return shape;
}

WeightCount scaleAndOffset(const QJsonObject& config)
{
    if (isSet(config["rms_scaling"], false))
        return {1};
    return {(isSet(config["scale"], true) ? 1 : 0) + (isSet(config["center"], true) ? 1 : 0)};
}

WeightCount batchWeights(const QJsonObject& config)
{
    return {scaleAndOffset(config).learnt, isSet(config["renorm"], false) ? 5 : 2};
}

/// The next weights, if the flag says that the layer has them.
std::optional<NodeId> learnt(Call& call, const char* flag, const Shape& shape)
{
    return call.flag(flag, true) ? std::optional(call.builder.constant(call.weightAs(shape))) : std::nullopt;
}

Outputs batchNormalization(Call& call)
{
    BatchStatistics statistics{.shape = shapeAlong(call, call.axes()), .epsilon = call.number("epsilon", 1e-3F)};
    if (call.flag("scale", true))
        statistics.scale = call.weightAs(statistics.shape).values;
    if (call.flag("center", true))
        statistics.offset = call.weightAs(statistics.shape).values;
    statistics.mean = call.weightAs(statistics.shape).values;
    statistics.variance = call.weightAs(statistics.shape).values;
    return batchNorm(call.builder, call.x(), statistics);
}

/// The option rms_scaling divides by the standard deviation, but leaves the mean in.
NodeId dividedByDeviation(Call& call, const std::vector<int>& axes, float epsilon)
{
    Builder& builder = call.builder;
    call.ignore({"scale", "center"});
    const NodeId first = builder.nextId();
    const NodeId centred = builder.difference(call.x(), builder.reduce(op::Reduce::Kind::Mean, call.x(), axes, true));
    const NodeId variance = builder.reduce(op::Reduce::Kind::Mean, builder.product(centred, centred), axes, true);
    const NodeId deviation = builder.unary(builder.sum(variance, builder.scalar(epsilon)), {Curve::Kind::Sqrt});
    const NodeId scaled = builder.binary(op::Binary::Kind::Divide, call.x(), deviation);
    const NodeId result = builder.product(scaled, builder.constant(call.weightAs(shapeAlong(call, axes))));
    builder.markInner(first);
    return result;
}

Outputs layerNormalization(Call& call)
{
    const std::vector<int> axes = call.axes();
    const float epsilon = call.number("epsilon", 1e-3F);
    if (call.flag("rms_scaling"))
        return dividedByDeviation(call, axes, epsilon);
    const auto scale = learnt(call, "scale", shapeAlong(call, axes));
    const auto offset = learnt(call, "center", shapeAlong(call, axes));
    return normalization(call.builder, call.x(), axes, epsilon, true, scale, offset);
}

Outputs rmsNormalization(Call& call)
{
    const NodeId scale = call.builder.constant(call.weight());
    return normalization(call.builder, call.x(), call.axes(), call.number("epsilon", 1e-6F), false, scale);
}

Outputs groupNormalization(Call& call)
{
    Builder& builder = call.builder;
    if (call.mask() && !call.layer.keras3)
        refuse("a masked input is not supported");
    const Shape shape = builder.shape(call.x());
    const int axis = resolveAxis(call.integer("axis", -1), builder.rank(call.x()));
    const int groups = call.integer("groups") == -1 ? shape[axis] : call.integer("groups");
    const AxisSplit split = splitAt(shape, {axis});
    const NodeId first = builder.nextId();
    const NodeId grouped = reshapeInferring(builder, call.x(), {shape[0], split.outer / shape[0], groups, -1});
    NodeId y = builder.reshape(normalization(builder, grouped, {1, 3}, call.number("epsilon", 1e-3F), true), shape);
    if (const auto scale = learnt(call, "scale", shapeAlong(call, {axis})))
        y = builder.product(y, *scale);
    if (const auto offset = learnt(call, "center", shapeAlong(call, {axis})))
        y = builder.sum(y, *offset);
    builder.markInner(first);
    return y;
}

Outputs unitNormalization(Call& call)
{
    return unitLength(call.builder, call.x(), call.axes(), call.layer.keras3 ? 1e-24F : 1e-12F);
}

/// Statistics are in the options if the user gave them, and are weights if adapt() measured them.
Array statistic(Call& call, const char* option)
{
    const Shape shape = shapeAlong(call, call.axes());
    if (call.option(option).isNull())
        return call.weightAs(shape);
    Array given = call.builder.array(call.operand(call.option(option)));
    if (elementCount(given.shape) == elementCount(shape))
        given.shape = shape;
    return given;
}

Outputs standardization(Call& call)
{
    Builder& builder = call.builder;
    const NodeId mean = builder.constant(statistic(call, "mean"));
    Array gain = statistic(call, "variance");
    const bool invert = call.flag("invert");
    for (float& value : gain.values) {
        const float deviation = std::max(std::sqrt(value), 1e-7F);
        value = invert ? deviation : 1 / deviation;
    }
    const NodeId factor = builder.constant(std::move(gain));
    const NodeId first = builder.nextId();
    const NodeId y = invert ? builder.sum(builder.product(call.x(), factor), mean)
                            : builder.product(builder.difference(call.x(), mean), factor);
    builder.markInner(first);
    return y;
}

Outputs rescaling(Call& call)
{
    Builder& builder = call.builder;
    const NodeId scaled = builder.product(call.x(), call.operand(call.option("scale")));
    const QJsonValue offset = call.option("offset");
    return offset.isNull() || offset == 0 ? scaled : builder.sum(scaled, call.operand(offset));
}

} // namespace

LayerRules normalizationLayers()
{
    const auto adapted = [](const QJsonObject& config) {
        return WeightCount{0, config["mean"].isArray() || config["mean"].isDouble() ? 0 : 3};
    };
    return {
        {{"BatchNormalization", "SyncBatchNormalization"}, batchNormalization, Mask::Kept, batchWeights},
        {{"GroupNormalization"}, groupNormalization, Mask::Kept, scaleAndOffset},
        {{"LayerNormalization"}, layerNormalization, Mask::Kept, scaleAndOffset},
        {{"RMSNormalization"}, rmsNormalization, Mask::Own, oneArray},
        {{"UnitNormalization"}, unitNormalization, Mask::Kept},
        {{"Normalization"}, standardization, Mask::KeptSinceKeras3, adapted},
        {{"Rescaling"}, rescaling, Mask::KeptSinceKeras3},
    };
}

} // namespace binpoint::keras
