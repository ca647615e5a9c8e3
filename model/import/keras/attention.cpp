#include "model/compose/layers.h"
#include "model/graph/shape_rules.h"
#include "model/import/array_functions.h"
#include "model/import/keras/activation.h"
#include "model/import/keras/layer_table.h"

#include <cmath>

namespace binpoint::keras {
namespace {

/// Which positions each query may attend to. Its parts broadcast against [N, queries, keys].
class Visibility {
public:
    explicit Visibility(Builder& builder) : m_builder(builder) {}

    void narrow(NodeId part) { m_mask = m_mask ? m_builder.product(*m_mask, part) : part; }

    /// By a sequence's own mask, which gets a new axis at this place.
    void narrow(std::optional<NodeId> sequenceMask, int newAxis)
    {
        if (sequenceMask)
            narrow(expandDims(m_builder, *sequenceMask, newAxis));
    }

    void narrowToThePast(int queries, int keys)
    {
        Array past{{1, queries, keys}};
        past.values.resize(checkedLength(elementCount(past.shape)));
        for (int query = 0; query < queries; ++query)
            std::fill_n(past.values.begin() + query * keys, std::min(query + 1, keys), 1.0F);
        narrow(m_builder.constant(std::move(past)));
    }

    std::optional<NodeId> mask() const { return m_mask; }

private:
    Builder& m_builder;
    std::optional<NodeId> m_mask;
};

NodeId attentionWeights(Builder& builder, NodeId scores, std::optional<NodeId> mask)
{
    builder.setPart(scores, "scores");
    return builder.setPart(maskedSoftmax(builder, scores, {builder.rank(scores) - 1}, mask), "weights");
}

/// Bahdanau's scores before their sum over the features: [N, queries, keys, features].
NodeId pairSums(Builder& builder, NodeId query, NodeId key)
{
    const NodeId rows = expandDims(builder, query, -2);
    return builder.sum(rows, expandDims(builder, key, -3));
}

NodeId singleHeadScores(Call& call, NodeId query, NodeId key)
{
    Builder& builder = call.builder;
    const auto scaled = [&](NodeId x) {
        return call.flag("use_scale") ? builder.product(x, builder.constant(call.weight())) : x;
    };
    const auto summed = [&](NodeId x) { return builder.reduce(op::Reduce::Kind::Sum, x, {-1}, false); };
    const auto squashed = [&](NodeId x) { return builder.unary(x, {Curve::Kind::Tanh}); };
    if (call.layer.className == "AdditiveAttention")
        return summed(scaled(squashed(pairSums(builder, query, key))));
    if (call.text("score_mode") != "concat")
        return scaled(builder.matMul(query, swapAxes(builder, key, -1, -2)));
    const NodeId scores = summed(squashed(scaled(pairSums(builder, query, key))));
    return builder.product(scores, builder.constant(call.weight()));
}

Outputs singleHead(Call& call)
{
    Builder& builder = call.builder;
    std::vector<Tensor> inputs = call.inputs();
    if (inputs.size() < 2)
        refuse("it needs a query and a value");
    const QJsonArray namedMasks = call.option("mask").toArray();
    for (int i = 0; i < std::min<qsizetype>(namedMasks.size(), 2); ++i)
        if (!namedMasks[i].isNull())
            inputs[i].mask = call.truth(namedMasks[i]);
    const Tensor query = inputs[0];
    const Tensor value = inputs[1];

    const NodeId scores = singleHeadScores(call, query.node, inputs.back().node);
    Visibility visible(builder);
    visible.narrow(value.mask, -2);
    const bool alwaysCausal = call.flag("causal");
    if (const Shape shape = builder.shape(scores); shape.size() >= 2 && (call.flag("use_causal_mask") || alwaysCausal))
        visible.narrowToThePast(shape[shape.size() - 2], shape.back());
    const NodeId weights = attentionWeights(builder, scores, visible.mask());
    NodeId result = builder.matMul(weights, value.node);
    if (query.mask)
        result = builder.product(result, expandDims(builder, *query.mask, -1));

    Outputs outputs = Tensor{result, query.mask};
    if (call.flag("return_attention_scores"))
        outputs.push_back({weights});
    return outputs;
}

/// A Dense whose kernel has `inputAxes` axes for its input and then some for its output.
NodeId project(Call& call, NodeId x, Array kernel, int inputAxes)
{
    const AxisSplit split = splitAt(kernel.shape, {0, inputAxes});
    kernel.shape = {split.length, split.inner};
    return call.builder.dense(x, {transposed(kernel, {1, 0}), call.bias(split.inner)});
}

/// [N, positions..., features] to [N, heads, positions, head size]
NodeId projectToHeads(Call& call, NodeId x, const char* part)
{
    Builder& builder = call.builder;
    const Array kernel = call.weight({-1, -1, -1});
    const NodeId flat = builder.setPart(project(call, x, kernel, 1), part);
    return swapAxes(
        builder, reshapeInferring(builder, flat, {builder.shape(flat)[0], -1, kernel.shape[1], kernel.shape[2]}), 1, 2);
}

/// In grouped-query attention, neighbouring heads share their keys and values.
NodeId withHeads(Builder& builder, NodeId x, int heads)
{
    const int own = builder.shape(x)[1];
    std::vector<int> sources;
    for (std::int64_t head = 0; head < heads; ++head)
        sources.push_back(static_cast<int>(head * own / heads));
    return own == heads ? x : builder.gather(x, sources, 1);
}

/// The shape of a tensor without its batch and feature axes, which is what the layer attends over.
Shape positionsOf(const Call& call, const Tensor& tensor)
{
    const Shape shape = call.builder.shape(tensor.node);
    const auto axes = std::ssize(call.integers(call.option("attention_axes")));
    if (shape.size() < 3 || (axes != 0 && axes != std::ssize(shape) - 2))
        refuse("it must attend over every axis between the batch and the features of {}", describe(shape));
    return {shape.begin() + 1, shape.end() - 1};
}

/// [N or 1, 1 or heads, queries, keys], if any position is hidden.
std::optional<NodeId> multiHeadMask(const Call& call, const std::array<Tensor, 3>& tensors, const Shape& scores)
{
    Builder& builder = call.builder;
    Visibility visible(builder);
    const auto maskOf = [&](const Tensor& tensor, const char* option) {
        return call.option(option).isNull() ? tensor.mask : call.truth(call.option(option));
    };
    const auto& [query, value, key] = tensors;
    visible.narrow(maskOf(query, "query_mask"), -1);
    const std::optional<NodeId> valueMask = maskOf(value, "value_mask");
    visible.narrow(valueMask, -2);
    if (const std::optional<NodeId> keyMask = maskOf(key, "key_mask"); keyMask != valueMask)
        visible.narrow(keyMask, -2);
    if (call.flag("use_causal_mask"))
        visible.narrowToThePast(scores[2], scores[3]);
    Visibility perHead(builder);
    perHead.narrow(visible.mask(), -3);
    if (const QJsonValue given = call.option("attention_mask"); !given.isNull()) {
        const NodeId mask = call.truth(given);
        perHead.narrow(builder.rank(mask) == 3 ? expandDims(builder, mask, 1) : mask);
    }
    if (perHead.mask() && builder.rank(query.node) != 3)
        refuse("masks are supported only when it attends over one axis");
    return perHead.mask();
}

Outputs multiHead(Call& call)
{
    Builder& builder = call.builder;
    const Tensor query = call.inputs().front();
    const std::vector<Tensor> values = call.tensors(call.argument(1, {"value"}));
    const std::vector<Tensor> keys = call.tensors(call.argument(2, {"key"}));
    if (values.empty())
        refuse("it needs a query and a value");
    const Tensor value = values.front();
    const Tensor key = keys.empty() ? value : keys.front();
    const Shape positions = positionsOf(call, query);

    const NodeId asked = projectToHeads(call, query.node, "query");
    const Shape headShape = builder.shape(asked);
    const int heads = headShape[1];
    const NodeId offered = withHeads(builder, projectToHeads(call, key.node, "key"), heads);
    const NodeId contents = withHeads(builder, projectToHeads(call, value.node, "value"), heads);
    const NodeId scaled = builder.product(asked, builder.scalar(1 / std::sqrt(static_cast<float>(headShape[3]))));
    const NodeId scores = builder.matMul(scaled, swapAxes(builder, offered, 2, 3));
    const std::optional<NodeId> mask = multiHeadMask(call, {query, value, key}, builder.shape(scores));
    NodeId weights = attentionWeights(builder, scores, mask);
    // On the path that dropout or returned scores make it take, Keras 3 gives a query that sees nothing no weights.
    const bool returnsScores = call.flag("return_attention_scores");
    if (mask && !builder.isConstant(*mask) && call.layer.keras3 && (returnsScores || call.number("dropout", 0) > 0))
        weights = builder.product(weights, *mask);

    const NodeId attended = swapAxes(builder, builder.setPart(builder.matMul(weights, contents), "attended"), 1, 2);
    const Array kernel = call.weight();
    if (kernel.shape.size() < 3)
        refuse("its output weights of shape {} lack an axis", describe(kernel.shape));
    const NodeId result =
        project(call, reshapeInferring(builder, attended, concatenated({{headShape[0]}, positions, {-1}})), kernel, 2);
    const Shape features(kernel.shape.begin() + 2, kernel.shape.end());
    Outputs outputs = Tensor{builder.reshape(result, concatenated({{headShape[0]}, positions, features})), query.mask};
    if (returnsScores)
        outputs.push_back(
            {builder.reshape(weights, concatenated({{headShape[0], heads}, positions, positionsOf(call, key)}))});
    return outputs;
}

} // namespace

LayerRules attentionLayers()
{
    const auto scoreWeights = [](const QJsonObject& config) {
        return WeightCount{(isSet(config["use_scale"], false) ? 1 : 0) + (config["score_mode"] == "concat" ? 1 : 0)};
    };
    return {
        {{"AdditiveAttention", "Attention"}, singleHead, Mask::Own, scoreWeights},
        {{"GroupedQueryAttention", "MultiHeadAttention"}, multiHead, Mask::Own, kernelsAndBias<1, 4>},
    };
}

} // namespace binpoint::keras
