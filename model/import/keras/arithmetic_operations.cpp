#include "model/graph/layers.h"
#include "model/import/array_functions.h"
#include "model/import/einsum.h"
#include "model/import/keras/activation.h"
#include "model/import/keras/layer_table.h"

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
    return select(call.builder, call.x(), chosen, call.operand(call.argument(2, {"y", "x2"})));
}

Outputs cast(Call& call)
{
    Builder& builder = call.builder;
    const QString type = call.option("dtype").toString();
    if (type == "bool")
        return compare(builder, Relation::NotEqual, call.x(), builder.scalar(0));
    return type.contains("float") ? call.x() : truncated(builder, call.x());
}

template <op::Reduce::Kind Operation>
Outputs reduce(Call& call)
{
    if (!call.option("initial").isNull())
        refuse("the option initial is not supported");
    const QJsonValue axes = call.option({"axis", "reduction_indices"});
    return call.builder.reduce(Operation, call.x(),
                               axes.isNull() ? identityOrder(call.builder.rank(call.x())) : call.integers(axes),
                               call.flag("keepdims") || call.flag("keep_dims"));
}

Outputs matrixProduct(Call& call)
{
    const auto side = [&](NodeId x, const char* transpose, const char* adjoint) {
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
    return l2Normalize(call.builder, call.x(), call.integer("axis"),
                       call.layer.keras3 ? 1e-14F : call.number("epsilon", 1e-12F));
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
        {{"add", "bias_add"}, binary<Kind::Add>},
        {{"subtract"}, binary<Kind::Subtract>},
        {{"multiply", "logical_and"}, binary<Kind::Multiply>},
        {{"divide", "true_divide", "truediv"}, binary<Kind::Divide>},
        {{"maximum", "logical_or"}, binary<Kind::Maximum>},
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
        {{"logical_not"}, [](Call& call) -> Outputs { return opposite(call.builder, call.x()); }},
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
        {{"cast"}, cast},
        {{"sum", "reduce_sum"}, reduce<op::Reduce::Kind::Sum>},
        {{"mean", "reduce_mean"}, reduce<op::Reduce::Kind::Mean>},
        {{"max", "amax", "reduce_max", "any", "reduce_any"}, reduce<op::Reduce::Kind::Max>},
        {{"min", "amin", "reduce_min", "all", "reduce_all"}, reduce<op::Reduce::Kind::Min>},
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
        {{"softmax"}, [](Call& call) -> Outputs { return maskedSoftmax(call.builder, call.x(), call.axes(), {}); }},
        {{"log_softmax"},
         [](Call& call) -> Outputs { return logSoftmax(call.builder, call.x(), call.integer("axis", -1)); }},
    };
}

} // namespace binpoint::keras
