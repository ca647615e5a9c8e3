#include "model/compose/layers.h"
#include "model/import/einsum.h"
#include "model/import/onnx/operators.h"

#include <algorithm>
#include <cmath>

namespace binpoint::onnx_import {
namespace {

NodeId scaled(Builder& builder, NodeId x, float factor)
{
    return factor == 1 ? x : builder.product(x, builder.scalar(factor));
}

NodeId gemm(Call& call)
{
    Builder& builder = call.builder;
    const auto matrix = [&](int index, const std::string& flag) {
        if (call.rank(index) != 2)
            refuse("it takes matrices, but '{}' is {}", call.node.inputs[index], describe(call.shape(index)));
        return call.node.integer(flag, 0) != 0 ? builder.transpose(call.operand(index), {1, 0}) : call.operand(index);
    };
    const NodeId left = matrix(0, "transA");
    NodeId product = 0;
    if (call.isConstant(1) && call.rank(1) == 2 && call.node.integer("transB", 0) != 0)
        product = builder.dense(left, {call.constant(1), {}}); // as PyTorch writes it, which saves two copies
    else
        product = builder.matMul(left, matrix(1, "transB"));
    product = scaled(builder, product, call.node.real("alpha", 1.0F));
    const float beta = call.node.real("beta", 1.0F);
    return call.has(2) ? builder.sum(product, scaled(builder, call.operand(2), beta)) : product;
}

NodeId matMul(Call& call)
{
    const NodeId left = call.operand(0);
    return call.builder.matMul(left, call.operand(1));
}

NodeId einsteinSum(Call& call)
{
    std::vector<NodeId> operands;
    for (int i = 0; i < call.operandCount(); ++i)
        operands.push_back(call.operand(i));
    return einsum(call.builder, call.node.text("equation", ""), operands);
}

/// A product with a triangle of ones.
NodeId cumulativeSum(Call& call)
{
    const int axis = resolveAxis(toInt(call.scalar(1)), call.rank(0));
    const int length = call.shape(0)[axis];
    const int direction = call.node.integer("reverse", 0) != 0 ? -1 : 1;
    const int gap = call.node.integer("exclusive", 0) != 0 ? 1 : 0;
    Array ones{checkedShape({length, length})};
    for (int i = 0; i < length * length; ++i)
        ones.values.push_back((i / length - i % length) * direction >= gap ? 1 : 0);
    return alongLastAxis(call.builder, call.operand(0), axis, [&](NodeId x) {
        return call.builder.dense(x, {ones, {}});
    });
}

void checkAttention(const FileNode& node)
{
    const auto anyFrom = [](const std::vector<std::string>& names, std::size_t first) {
        return names.size() > first &&
               std::any_of(names.begin() + first, names.end(), [](auto& n) { return !n.empty(); });
    };
    if (anyFrom(node.inputs, 4) || anyFrom(node.outputs, 1))
        refuse("Attention with a cache of keys and values, or with its scores as an output, is not supported");
}

/// An operand of Attention as [batch, heads, steps, size], with each head repeated to serve its group of queries.
NodeId headsOf(Call& call, int index, int wantedHeads = 0)
{
    Builder& builder = call.builder;
    NodeId x = call.operand(index);
    Shape shape = call.shape(index);
    const std::string headCount = index == 0 ? "q_num_heads" : "kv_num_heads";
    if (shape.size() == 4)
        call.node.disregard(headCount);
    if (shape.size() == 3) {
        const int heads = std::max(call.node.integer(headCount), 1);
        x = builder.transpose(builder.reshape(x, {shape[0], shape[1], heads, shape[2] / heads}), {0, 2, 1, 3});
        shape = builder.shape(x);
    }
    if (shape.size() != 4)
        refuse("'{}' has neither 3 axes nor 4", call.node.inputs[index]);
    if (wantedHeads <= shape[1])
        return x;
    x = builder.reshape(x, {shape[0], shape[1], 1, shape[2], shape[3]});
    x = builder.broadcast(x, {shape[0], shape[1], wantedHeads / shape[1], shape[2], shape[3]});
    return builder.reshape(x, {shape[0], wantedHeads, shape[2], shape[3]});
}

NodeId maskedScores(Call& call, NodeId scores)
{
    Builder& builder = call.builder;
    if (call.has(3)) {
        const NodeId mask = call.operand(3);
        scores = call.type(3).kind == ElementType::Kind::Boolean
                     ? select(builder, mask, scores, builder.scalar(-unbounded))
                     : builder.sum(scores, mask);
    }
    if (call.node.integer("is_causal", 0) == 0)
        return scores;
    const Shape shape = builder.shape(scores);
    Array future{{shape[2], shape[3]}};
    for (int i = 0; i < shape[2] * shape[3]; ++i)
        future.values.push_back(i % shape[3] <= i / shape[3] ? 0 : -unbounded);
    return builder.sum(scores, builder.constant(std::move(future)));
}

NodeId attention(Call& call)
{
    Builder& builder = call.builder;
    const NodeId queries = headsOf(call, 0);
    const Shape shape = builder.shape(queries);
    NodeId scores = builder.matMul(queries, builder.transpose(headsOf(call, 1, shape[1]), {0, 1, 3, 2}));
    scores = scaled(builder, scores, call.node.real("scale", 1 / std::sqrt(static_cast<float>(shape[3]))));
    if (const float cap = call.node.real("softcap", 0.0F); cap != 0)
        scores = scaled(builder, builder.unary(scaled(builder, scores, 1 / cap), {Curve::Kind::Tanh}), cap);
    const NodeId shares = builder.softmax(maskedScores(call, scores), -1);
    const NodeId result = builder.matMul(shares, headsOf(call, 2, shape[1]));
    if (call.rank(0) == 4)
        return result;
    const int width = shape[1] * builder.shape(result).back();
    return builder.reshape(builder.transpose(result, {0, 2, 1, 3}), {shape[0], shape[2], width});
}

} // namespace

Operators matrixOperators()
{
    return {
        {"Attention", "is_causal kv_num_heads q_num_heads [qk_matmul_output_mode] scale softcap [softmax_precision]",
         attention, checkAttention},
        {"CumSum", "exclusive reverse", cumulativeSum},
        {"Einsum", "equation", einsteinSum},
        {"Gemm", "alpha beta [broadcast] transA transB", gemm},
        {"MatMul", "", matMul},
    };
}

} // namespace binpoint::onnx_import
