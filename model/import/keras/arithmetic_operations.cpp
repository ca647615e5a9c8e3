#include "model/compose/layers.h"
#include "model/graph/shape_rules.h"
#include "model/import/array_functions.h"
#include "model/import/einsum.h"
#include "model/import/integer_arithmetic.h"
#include "model/import/keras/activation.h"
#include "model/import/keras/elements.h"
#include "model/import/keras/layer_table.h"
#include "model/import/tensorflow_layers.h"

#include <cmath>

// Keras 3 keeps a function's arguments in its configuration, and Keras 2 in the call's keywords under TensorFlow's
// names. So these ask for each argument by all its names.
namespace binpoint::keras {
namespace {

using Kind = op::Binary::Kind;
using enum Curve::Kind;

NodeId firstOperand(const Call& call)
{
    return call.operand(call.argument(0, {"x", "x1"}));
}

NodeId secondOperand(const Call& call)
{
    return call.operand(call.argument(1, {"y", "b", "x2", "bias"}));
}

template <Kind Operation>
Outputs binary(Call& call)
{
    const NodeId a = firstOperand(call);
    return call.builder.binary(Operation, a, secondOperand(call));
}

template <Kind Operation>
Outputs logic(Call& call)
{
    const NodeId a = call.truth(call.argument(0, {"x", "x1"}));
    return call.builder.binary(Operation, a, call.truth(call.argument(1, {"y", "x2"})));
}

NodeId firstTruth(const Call& call)
{
    return call.truth(call.argument(0, {"condition", "x"}));
}

Outputs addBias(Call& call)
{
    Builder& builder = call.builder;
    const NodeId x = firstOperand(call);
    NodeId bias = secondOperand(call);
    if (call.text("data_format").starts_with("NC"))
        while (builder.rank(bias) < builder.rank(x) - 1)
            bias = expandDims(builder, bias, -1);
    return builder.sum(x, bias);
}

template <Relation Wanted>
Outputs comparison(Call& call)
{
    const NodeId a = firstOperand(call);
    return compare(call.builder, Wanted, a, secondOperand(call));
}

template <Curve::Kind Function>
Outputs curve(Call& call)
{
    return call.builder.unary(call.x(), {Function});
}

template <int Numerator, int Denominator = 1>
Outputs fixedPower(Call& call)
{
    return call.builder.unary(call.x(), {Power, static_cast<float>(Numerator) / Denominator});
}

Outputs power(Call& call)
{
    const NodeId base = firstOperand(call);
    return raised(call.builder, base, secondOperand(call));
}

/// Only for constants, which is enough for arithmetic on shapes.
Outputs floorDivide(Call& call)
{
    Array quotient = call.builder.array(binary<Kind::Divide>(call).front().node);
    for (float& value : quotient.values)
        value = std::floor(value);
    return call.builder.constant(std::move(quotient));
}

Outputs squaredDifference(Call& call)
{
    const NodeId difference = binary<Kind::Subtract>(call).front().node;
    return call.builder.product(difference, difference);
}

Outputs clip(Call& call)
{
    const auto limit = [&](const char* keras, const char* tensorflow, float none) {
        return call.number(keras, call.number(tensorflow, none));
    };
    return call.builder.clamp(call.x(), limit("x_min", "clip_value_min", -unbounded),
                              limit("x_max", "clip_value_max", unbounded));
}

Outputs where(Call& call)
{
    const NodeId chosen = call.operand(call.argument(1, {"x", "x1"}));
    const NodeId other = call.operand(call.argument(2, {"y", "x2"}));
    return select(call.builder, firstTruth(call), chosen, other);
}

Outputs cast(Call& call)
{
    const QJsonValue value = call.argument(0, {"x"});
    const std::vector<Tensor> given = call.tensors(value);
    const Tensor x = given.size() == 1 ? given.front() : Tensor{call.operand(value)};
    const QString dtype = call.askedDtype();
    if (call.layer.function == "cast" && elementsOf(dtype) == Elements::Integers && x.elements != Elements::Truths &&
        call.builder[x.node].is<op::Input>())
        call.builder.markIndex(x.node);
    return dtype.isEmpty() ? x.node : castTo(call.builder, x, elementsOf(dtype)).node;
}

std::vector<int> reducedAxes(const Call& call)
{
    const QJsonValue axes = call.option({"axis", "reduction_indices", "dim"});
    return axes.isNull() ? identityOrder(call.builder.rank(call.x())) : call.integers(axes);
}

bool keepsAxes(const Call& call)
{
    return isSet(call.option({"keepdims", "keep_dims"}), false);
}

template <op::Reduce::Kind Operation>
Outputs reduce(Call& call)
{
    return call.builder.reduce(Operation, call.x(), reducedAxes(call), keepsAxes(call));
}

template <op::Reduce::Kind Operation>
Outputs reduceTruths(Call& call)
{
    return call.builder.reduce(Operation, firstTruth(call), reducedAxes(call), keepsAxes(call));
}

/// TensorFlow's mean of integers is an integer. Keras 3's is not.
Outputs tensorflowMean(Call& call)
{
    if (call.inputs().front().elements == Elements::Reals)
        return reduce<op::Reduce::Kind::Mean>(call);
    return integerMean(call.builder, call.x(), reducedAxes(call), keepsAxes(call));
}

Outputs matrixProduct(Call& call)
{
    const auto side = [&](NodeId x, const char* transpose, const char* adjoint) {
        call.ignore({adjoint}); // on reals it is the same
        return call.flag(transpose) || call.flag(adjoint) ? swapAxes(call.builder, x, -1, -2) : x;
    };
    const NodeId a = side(firstOperand(call), "transpose_a", "adjoint_a");
    return call.builder.matMul(a, side(secondOperand(call), "transpose_b", "adjoint_b"));
}

Outputs einsteinSum(Call& call)
{
    std::vector<NodeId> operands;
    for (int position = 0; !call.argument(position, {}).isNull(); ++position)
        operands.push_back(call.operand(call.argument(position, {})));
    return einsum(call.builder, call.text("subscripts"), operands);
}

Outputs normalize(Call& call)
{
    if (call.integer("order", 2) != 2)
        refuse("only the order 2 is supported");
    // Keras 3 bounds the length, and TensorFlow its square.
    const float epsilon = call.number("epsilon", call.layer.keras3 ? 1e-7F : 1e-12F);
    return unitLength(call.builder, call.x(), reducedAxes(call), call.layer.keras3 ? epsilon * epsilon : epsilon);
}

Outputs logSoftmaxOperation(Call& call)
{
    Builder& builder = call.builder;
    const AxisRange axes = neighbouringAxes(softmaxAxes(call));
    if (axes.count == 1)
        return logSoftmax(builder, call.x(), axes.first);
    const Shape shape = builder.shape(call.x());
    const AxisSplit split = splitAt(shape, axes);
    const NodeId merged = builder.reshape(call.x(), {split.outer, split.length, split.inner});
    return builder.reshape(logSoftmax(builder, merged, 1), shape);
}

Outputs swish(Call& call)
{
    if (call.number("beta", 1) != 1)
        refuse("a beta other than 1 is not supported");
    return call.builder.unary(call.x(), {Swish});
}

Outputs leakyReluOperation(Call& call)
{
    return call.builder.unary(call.x(), {LeakyRelu, call.number("negative_slope", call.number("alpha", 0.2F))});
}

/// The function has the name of an activation, and no parameter.
Outputs activation(Call& call)
{
    return activate(call, call.x(), QString::fromStdString(call.layer.function));
}

} // namespace

LayerRules arithmeticOperations()
{
    return {
        {{"add"}, binary<Kind::Add>},
        {{"bias_add"}, addBias},
        {{"subtract"}, binary<Kind::Subtract>},
        {{"multiply"}, binary<Kind::Multiply>},
        {{"divide", "true_divide", "truediv"}, binary<Kind::Divide>},
        {{"maximum"}, binary<Kind::Maximum>},
        {{"minimum"}, binary<Kind::Minimum>},
        {{"floor_divide", "floor_div", "floordiv"}, floorDivide},
        {{"squared_difference"}, squaredDifference},
        {{"pow", "power"}, power},
        {{"equal", "eq"}, comparison<Relation::Equal>},
        {{"not_equal", "ne"}, comparison<Relation::NotEqual>},
        {{"greater"}, comparison<Relation::Greater>},
        {{"greater_equal"}, comparison<Relation::GreaterEqual>},
        {{"less"}, comparison<Relation::Less>},
        {{"less_equal"}, comparison<Relation::LessEqual>},
        {{"logical_and"}, logic<Kind::Multiply>},
        {{"logical_or"}, logic<Kind::Maximum>},
        {{"logical_not"}, [](Call& call) -> Outputs { return opposite(call.builder, firstTruth(call)); }},
        {{"negative"}, [](Call& call) -> Outputs { return negated(call.builder, call.x()); }},
        {{"abs", "absolute"}, curve<Abs>},
        {{"cos"}, curve<Cos>},
        {{"erf"}, curve<Erf>},
        {{"exp"}, curve<Exp>},
        {{"log"}, curve<Log>},
        {{"sin"}, curve<Sin>},
        {{"sqrt"}, curve<Sqrt>},
        {{"square"}, fixedPower<2>},
        {{"reciprocal"}, fixedPower<-1>},
        {{"rsqrt"}, fixedPower<-1, 2>},
        {{"clip", "clip_by_value"}, clip},
        {{"where"}, where},
        {{"cast", "convert_to_tensor"}, cast},
        {{"sum", "reduce_sum"}, reduce<op::Reduce::Kind::Sum>},
        {{"mean"}, reduce<op::Reduce::Kind::Mean>},
        {{"reduce_mean"}, tensorflowMean},
        {{"max", "amax", "reduce_max"}, reduce<op::Reduce::Kind::Max>},
        {{"min", "amin", "reduce_min"}, reduce<op::Reduce::Kind::Min>},
        {{"any", "reduce_any"}, reduceTruths<op::Reduce::Kind::Max>},
        {{"all", "reduce_all"}, reduceTruths<op::Reduce::Kind::Min>},
        {{"matmul"}, matrixProduct},
        {{"einsum"}, einsteinSum},
        {{"normalize", "l2_normalize"}, normalize},
        {{"hard_sigmoid", "hard_silu", "hard_tanh", "log_sigmoid", "relu", "relu6", "selu", "sigmoid", "softplus",
          "softsign", "tanh"},
         activation},
        {{"silu", "swish"}, swish},
        {{"elu"},
         [](Call& call) -> Outputs {
             return call.builder.unary(call.x(), {Elu, call.number("alpha", 1)});
         }},
        {{"gelu"},
         [](Call& call) -> Outputs {
             return call.builder.unary(call.x(), {call.flag("approximate") ? GeluTanh : Gelu});
         }},
        {{"leaky_relu"}, leakyReluOperation},
        {{"softmax"},
         [](Call& call) -> Outputs { return maskedSoftmax(call.builder, call.x(), softmaxAxes(call), {}); }},
        {{"log_softmax"}, logSoftmaxOperation},
    };
}

} // namespace binpoint::keras
