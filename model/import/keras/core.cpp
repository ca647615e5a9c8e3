#include "model/import/array_functions.h"
#include "model/import/einsum.h"
#include "model/import/keras/activation.h"
#include "model/import/keras/layer_table.h"

namespace binpoint::keras {
namespace {

Outputs dense(Call& call)
{
    const Array kernel = call.weight({-1, call.integer("units")});
    return activate(call, call.builder.dense(call.x(), {transposed(kernel, {1, 0}), call.bias(kernel.shape[1])}));
}

/// The bias has only the axes that "bias_axes" names.
Shape einsumBiasShape(const Call& call, Shape result)
{
    const QString letters = call.option("equation").toString().section("->", 1).trimmed();
    const QString named = QString(letters).remove("...");
    const qsizetype first = letters.startsWith("...") ? std::ssize(result) - named.size() : 0;
    for (qsizetype axis = 0; axis < std::ssize(result); ++axis)
        if (axis < first || axis >= first + named.size() ||
            !call.option("bias_axes").toString().contains(named[axis - first]))
            result[axis] = 1;
    return result;
}

Outputs einsumDense(Call& call)
{
    Builder& builder = call.builder;
    const NodeId kernel = builder.constant(call.weight());
    NodeId y = einsum(builder, call.text("equation"), {call.x(), kernel});
    if (call.option("bias_axes").isString())
        y = builder.sum(y, builder.constant(call.weightAs(einsumBiasShape(call, builder.shape(y)))));
    return activate(call, y);
}

Outputs embedding(Call& call)
{
    Builder& builder = call.builder;
    Tensor result{builder.gather(builder.constant(call.weight({-1, -1})), call.x(), 0)};
    if (call.flag("mask_zero"))
        result.mask = compare(builder, Relation::NotEqual, call.x(), builder.scalar(0));
    return result;
}

Outputs masking(Call& call)
{
    Builder& builder = call.builder;
    const float padding = call.number("mask_value", 0);
    const NodeId differences = compare(builder, Relation::NotEqual, call.x(), builder.scalar(padding));
    const NodeId live = builder.reduce(op::Reduce::Kind::Max, differences, {-1}, true);
    const NodeId mask = squeeze(builder, live, {-1});
    return Tensor{padding == 0 ? call.x() : builder.product(call.x(), live), mask};
}

Outputs timeDistributed(Call& call)
{
    if (call.layer.inner.size() != 1)
        refuse("it wraps no layer");
    const Tensor sequence{call.x(), call.mask(), call.inputs().front().elements};
    const Arguments arguments = Arguments::of({});
    Call step(call.builder, call.layer.inner.front(), arguments, {stepsAsBatch(call.builder, sequence)});
    return batchAsSteps(call.builder, convertLayer(step).front(), sequence);
}

Outputs unchanged(Call& call)
{
    return call.x();
}

NodeId mergeLeadingAxes(Builder& builder, NodeId x)
{
    Shape shape = builder.shape(x);
    if (shape.size() < 2)
        refuse("it needs an input with a time axis, but gets {}", describe(shape));
    shape[1] *= shape[0];
    return builder.reshape(x, {shape.begin() + 1, shape.end()});
}

} // namespace

Tensor stepsAsBatch(Builder& builder, const Tensor& sequence)
{
    Tensor batch{.node = mergeLeadingAxes(builder, sequence.node), .elements = sequence.elements};
    if (sequence.mask && builder.rank(*sequence.mask) > 2)
        batch.mask = mergeLeadingAxes(builder, *sequence.mask);
    return batch;
}

Tensor batchAsSteps(Builder& builder, const Tensor& result, const Tensor& sequence)
{
    Shape shape = builder.shape(sequence.node);
    shape.resize(2);
    const Shape step = builder.shape(result.node);
    shape.insert(shape.end(), step.begin() + (step.empty() ? 0 : 1), step.end());
    // A mask over an inner sequence covers an axis that the wrapped layer may have used up.
    std::optional<NodeId> mask = sequence.mask;
    while (mask && builder.rank(*mask) >= std::ssize(shape) && builder.rank(*mask) > 2)
        mask = builder.reduce(op::Reduce::Kind::Max, *mask, {-1}, false);
    return {builder.reshape(result.node, shape), mask, result.elements};
}

LayerRules coreLayers()
{
    const auto einsumWeights = [](const QJsonObject& config) {
        return WeightCount{config["bias_axes"].isString() ? 2 : 1};
    };
    return {
        {{"Dense"}, dense, Mask::Kept, kernelsAndBias<1>},
        {{"EinsumDense"}, einsumDense, Mask::Own, einsumWeights},
        {{"Embedding"}, embedding, Mask::Own, oneArray},
        {{"Masking"}, masking},
        {{"TimeDistributed"}, timeDistributed},
        // These act only in training.
        {{"ActivityRegularization", "AlphaDropout", "Dropout", "GaussianDropout", "GaussianNoise", "Identity",
          "SpatialDropout1D", "SpatialDropout2D", "SpatialDropout3D"},
         unchanged,
         Mask::Kept},
        {{"RandomBrightness", "RandomContrast", "RandomFlip", "RandomHeight", "RandomRotation", "RandomTranslation",
          "RandomWidth", "RandomZoom"},
         unchanged},
    };
}

} // namespace binpoint::keras
