#include "model/compose/layers.h"
#include "model/import/array_functions.h"
#include "model/import/onnx/operators.h"

#include <algorithm>
#include <limits>

namespace binpoint::onnx_import {
namespace {

// What scikit-learn's scalers, linear models and perceptrons are written with.

std::vector<float> realsOf(const FileNode& node, const std::string& attribute)
{
    if (!node.has(attribute))
        return {};
    const std::vector<double>& numbers = node.attribute(attribute).numbers;
    return {numbers.begin(), numbers.end()};
}

NodeId listNode(Builder& builder, std::vector<float> values)
{
    const int count = static_cast<int>(values.size());
    return builder.constant({{count}, std::move(values)});
}

Value scaler(Call& call)
{
    NodeId x = call.operand(0);
    if (std::vector<float> offset = realsOf(call.node, "offset"); !offset.empty())
        x = call.builder.difference(x, listNode(call.builder, std::move(offset)));
    if (std::vector<float> scale = realsOf(call.node, "scale"); !scale.empty())
        x = call.builder.product(x, listNode(call.builder, std::move(scale)));
    return Value::of(x, ElementType{});
}

Value rowNormalizer(Call& call)
{
    Builder& builder = call.builder;
    const NodeId x = call.operand(0);
    const std::string norm = call.node.choice("norm", {"MAX", "L1", "L2"});
    const auto* softmax = builder[x].as<op::Softmax>();
    if (norm == "L1" && softmax && softmax->axes == AxisRange{builder.rank(x) - 1})
        return Value::of(x, ElementType{});
    // A row of zeros stays as it is.
    constexpr float tiny = 1e-30F;
    if (norm == "L2")
        return Value::of(l2Normalize(builder, x, -1, tiny), ElementType{});
    NodeId size = builder.reduce(norm == "MAX" ? op::Reduce::Kind::Max : op::Reduce::Kind::Sum,
                                 norm == "MAX" ? x : builder.unary(x, {Curve::Kind::Abs}), {-1}, true);
    size = builder.sum(size, builder.scalar(tiny));
    return Value::of(builder.binary(op::Binary::Kind::Divide, x, size), ElementType{});
}

/// One row of scores for each sample.
NodeId linearScores(Call& call)
{
    Builder& builder = call.builder;
    const int features = call.rank(0) == 0 ? 1 : call.shape(0).back();
    std::vector<float> coefficients = realsOf(call.node, "coefficients");
    if (coefficients.empty() || coefficients.size() % features != 0)
        refuse("{} coefficients do not fit {} features", coefficients.size(), features);
    const int rows = static_cast<int>(coefficients.size()) / features;
    return builder.dense(reshapeInferring(builder, call.operand(0), {-1, features}),
                         {{{rows, features}, std::move(coefficients)}, realsOf(call.node, "intercepts")});
}

NodeId transformed(Call& call, NodeId scores)
{
    const std::string transform = call.node.choice("post_transform", {"NONE", "SOFTMAX", "LOGISTIC"});
    if (transform == "NONE")
        return scores;
    return transform == "SOFTMAX" ? call.builder.softmax(scores, -1)
                                  : call.builder.unary(scores, {Curve::Kind::Sigmoid});
}

Value linearRegressor(Call& call)
{
    const NodeId scores = linearScores(call);
    if (call.builder.shape(scores).back() != call.node.integer("targets", 1))
        refuse("its coefficients do not fit its {} targets", call.node.integer("targets", 1));
    return Value::of(transformed(call, scores), ElementType{});
}

Value numberInsteadOfText(Call& call, NodeId index)
{
    call.conversion.notice(
        "the model's labels are text, so the label output holds the number of the class, counted from 0");
    return Value::of(index, ElementType::int64());
}

Value labelAt(Builder& builder, const std::vector<float>& labels, NodeId index)
{
    if (!std::ranges::equal(labels, identityOrder(static_cast<int>(labels.size())), {}, {},
                            [](int i) { return static_cast<float>(i); })) {
        index = builder.gather(listNode(builder, labels), index, 0);
        if (!builder.isConstant(index))
            builder.setIndex(index);
    }
    return Value::of(index, ElementType::int64());
}

Results linearClassifier(Call& call)
{
    Builder& builder = call.builder;
    const bool hasText = call.node.has("classlabels_strings");
    const std::vector<float> labels = realsOf(call.node, "classlabels_ints");
    const std::size_t classes = hasText ? call.node.attribute("classlabels_strings").texts.size() : labels.size();
    const NodeId scores = linearScores(call);
    if (std::cmp_not_equal(builder.shape(scores).back(), classes))
        refuse("it has {} rows of coefficients for {} classes, and needs one for each", builder.shape(scores).back(),
               classes);
    const NodeId best = builder.setPart(argMax(builder, scores, {.axis = -1}, false), "label");
    return std::vector{hasText ? numberInsteadOfText(call, best) : labelAt(builder, labels, best),
                       Value::of(transformed(call, scores), ElementType{})};
}

/// It picks columns, or looks up a label.
Value featureExtractor(Call& call)
{
    Builder& builder = call.builder;
    const int count = static_cast<int>(elementCount(call.shape(1)));
    const NodeId indices = builder.reshape(call.operand(1), call.rank(0) == 1 ? Shape{1, count} : Shape{count});
    if (call.type(0).kind == ElementType::Kind::Unsupported)
        return numberInsteadOfText(call, indices);
    if (call.isConstant(0) && call.rank(0) == 1 && call.type(0).isInteger())
        return labelAt(builder, call.constant(0).values, indices);
    return Value::of(builder.gather(call.operand(0), indices, -1));
}

Value binarizer(Call& call)
{
    const NodeId threshold = call.builder.scalar(call.node.real("threshold", 0.0F));
    return Value::of(call.builder.binary(op::Binary::Kind::Greater, call.operand(0), threshold));
}

} // namespace

Operators machineLearningOperators()
{
    return {
        {"ai.onnx.ml.ArrayFeatureExtractor", "", featureExtractor},
        {"ai.onnx.ml.Binarizer", "threshold", binarizer},
        {"ai.onnx.ml.LinearClassifier",
         "classlabels_ints classlabels_strings coefficients intercepts [multi_class] post_transform", linearClassifier},
        {"ai.onnx.ml.LinearRegressor", "coefficients intercepts post_transform targets", linearRegressor},
        {"ai.onnx.ml.Normalizer", "norm", rowNormalizer},
        {"ai.onnx.ml.Scaler", "offset scale", scaler},
        // The probabilities stay a plain array, in the order of the labels.
        {"ai.onnx.ml.ZipMap", "[classlabels_int64s] [classlabels_strings]", [](Call& call) { return call.value(0); }},
    };
}

} // namespace binpoint::onnx_import
