#include "model/compose/layers.h"
#include "model/import/array_functions.h"
#include "model/import/integer_arithmetic.h"
#include "model/import/tflite/operator_call.h"
#include "model/import/tflite/tensor_types.h"

namespace binpoint::tflite {
namespace {

using Kind = op::Binary::Kind;
using Function = Curve::Kind;

template <Kind Operation>
Results binary(const OperatorCall& call)
{
    const NodeId a = call.input(0);
    return call.builder.binary(Operation, a, call.input(1));
}

template <Kind Operation, class Table>
Results activatedBinary(const OperatorCall& call)
{
    return call.activated(binary<Operation>(call).front(), call.options<Table>().activation);
}

Results divide(const OperatorCall& call)
{
    if (!holdsIntegers(call.outputTensor()))
        return activatedBinary<Kind::Divide, schema::Div>(call);
    const NodeId a = call.input(0);
    return call.activated(integerQuotient(call.builder, a, call.input(1)), call.options<schema::Div>().activation);
}

template <Relation Wanted>
Results comparison(const OperatorCall& call)
{
    const NodeId a = call.input(0);
    return compare(call.builder, Wanted, a, call.input(1));
}

Results applied(const OperatorCall& call, Curve curve)
{
    return call.builder.unary(call.input(), curve);
}

template <Function Shape, int Alpha = 0>
Results curve(const OperatorCall& call)
{
    return applied(call, {Shape, Alpha});
}

template <int Low, int High>
Results clamp(const OperatorCall& call)
{
    return call.builder.clamp(call.input(), Low, High);
}

Results gelu(const OperatorCall& call)
{
    return applied(call, {call.options<schema::Gelu>().approximate ? Function::GeluTanh : Function::Gelu});
}

Results power(const OperatorCall& call)
{
    const NodeId base = call.input(0);
    return raised(call.builder, base, call.input(1));
}

Results squaredDifference(const OperatorCall& call)
{
    return call.builder.unary(binary<Kind::Subtract>(call).front(), {Function::Power, 2});
}

Results addAll(const OperatorCall& call)
{
    NodeId total = call.input();
    for (int position = 1; position < call.inputCount(); ++position)
        total = call.builder.sum(total, call.input(position));
    return total;
}

Results choose(const OperatorCall& call)
{
    const std::vector<NodeId> operands{call.input(0), call.input(1), call.input(2)};
    return select(call.builder, operands[0], operands[1], operands[2]);
}

/// The first version lines a condition with one axis up with the first axis.
Results chooseRows(const OperatorCall& call)
{
    const std::vector<NodeId> operands{call.input(0), call.input(1), call.input(2)};
    Shape shape = call.builder.shape(operands[0]);
    shape.resize(call.builder.rank(operands[1]), 1);
    return select(call.builder, call.builder.reshape(operands[0], shape), operands[1], operands[2]);
}

template <op::Reduce::Kind Operation>
Results reduce(const OperatorCall& call)
{
    return call.builder.reduce(Operation, call.input(), call.integers(1), call.options<schema::Reduce>().keep_axes);
}

Results mean(const OperatorCall& call)
{
    if (!holdsIntegers(call.outputTensor()))
        return reduce<op::Reduce::Kind::Mean>(call);
    return integerMean(call.builder, call.input(), call.integers(1), call.options<schema::Reduce>().keep_axes);
}

/// Only for a constant list, which is enough for arithmetic on shapes.
Results productOfAll(const OperatorCall& call)
{
    const Array factors = call.array(0);
    if (factors.shape.size() != 1)
        refuse("it is supported only for a constant list");
    Array product{Shape(call.options<schema::Reduce>().keep_axes ? 1 : 0, 1), {1}};
    for (const float factor : factors.values)
        product.values[0] *= factor;
    return call.builder.constant(std::move(product));
}

/// A cast knows nothing of scales: it takes the integers of a quantized operand.
NodeId storedNumbers(const OperatorCall& call, const schema::Tensor& operand)
{
    Builder& builder = call.builder;
    const std::vector<Scaling> scalings = scalingsOf(operand);
    if (scalings.size() > 1 || !scalingsOf(call.outputTensor()).empty())
        refuse("a cast to a quantized type, or from one with several scales, is not supported");
    if (scalings.empty() || (scalings[0].scale == 1 && scalings[0].zeroPoint == 0))
        return call.input();
    const NodeId steps = builder.product(call.input(), builder.scalar(1 / scalings[0].scale));
    return builder.sum(steps, builder.scalar(static_cast<float>(scalings[0].zeroPoint)));
}

Results cast(const OperatorCall& call)
{
    const schema::Tensor& from = call.conversion.file.tensor(call.inputIndex(0));
    const schema::Tensor& to = call.outputTensor();
    const NodeId x = storedNumbers(call, from);
    if (from.type() == schema::Type::BOOL || from.type() == to.type())
        return x;
    if (to.type() == schema::Type::BOOL)
        return compare(call.builder, Relation::NotEqual, x, call.builder.scalar(0));
    if (wrapsRound(to))
        refuse("a cast to {}, which wraps round, is not supported", schema::EnumNameType(to.type()));
    const bool isComputedInteger = holdsIntegers(from) && !call.builder[x].is<op::Input>();
    return holdsIntegers(to) && !isComputedInteger ? truncated(call.builder, x) : x;
}

template <bool Smallest>
Results extremeIndex(const OperatorCall& call)
{
    return argMax(call.builder, call.input(), {.axis = call.integer(1), .smallest = Smallest}, false);
}

Results largestFew(const OperatorCall& call)
{
    return topK(call.builder, call.input(), {.axis = -1, .count = call.integer(1)});
}

} // namespace

OperatorTable arithmeticOperators()
{
    using enum schema::Code;
    using Call = const OperatorCall&;
    return {
        {ADD, activatedBinary<Kind::Add, schema::Add>},
        {SUB, activatedBinary<Kind::Subtract, schema::Sub>},
        {MUL, activatedBinary<Kind::Multiply, schema::Mul>},
        {DIV, divide},
        {MAXIMUM, binary<Kind::Maximum>},
        {MINIMUM, binary<Kind::Minimum>},
        {PRELU, binary<Kind::PRelu>},
        {LOGICAL_AND, binary<Kind::Minimum>},
        {LOGICAL_OR, binary<Kind::Maximum>},
        {ADD_N, addAll},
        {SQUARED_DIFFERENCE, squaredDifference},
        {POW, power},
        {EQUAL, comparison<Relation::Equal>},
        {NOT_EQUAL, comparison<Relation::NotEqual>},
        {GREATER, comparison<Relation::Greater>},
        {GREATER_EQUAL, comparison<Relation::GreaterEqual>},
        {LESS, comparison<Relation::Less>},
        {LESS_EQUAL, comparison<Relation::LessEqual>},
        {SELECT, chooseRows},
        {SELECT_V2, choose},
        {QUANTIZE, curve<Function::Identity>},
        {DEQUANTIZE, curve<Function::Identity>},
        {CAST, cast},
        {ABS, curve<Function::Abs>},
        {COS, curve<Function::Cos>},
        {ELU, curve<Function::Elu, 1>},
        {EXP, curve<Function::Exp>},
        {GELU, gelu},
        {HARD_SWISH, curve<Function::HardSwish>},
        {LEAKY_RELU,
         [](Call call) {
             return applied(call, {Function::LeakyRelu, call.options<schema::LeakyRelu>().alpha});
         }},
        {LOG, curve<Function::Log>},
        {LOGISTIC, curve<Function::Sigmoid>},
        {NEG, [](Call call) -> Results { return negated(call.builder, call.input()); }},
        {RELU, curve<Function::LeakyRelu, 0>},
        {RELU6, clamp<0, 6>},
        {RELU_0_TO_1, clamp<0, 1>},
        {RELU_N1_TO_1, clamp<-1, 1>},
        {RSQRT,
         [](Call call) {
             return applied(call, {Function::Power, -0.5F});
         }},
        {SIN, curve<Function::Sin>},
        {SQRT, curve<Function::Sqrt>},
        {SQUARE, curve<Function::Power, 2>},
        {TANH, curve<Function::Tanh>},
        {MEAN, mean},
        {SUM, reduce<op::Reduce::Kind::Sum>},
        {REDUCE_MAX, reduce<op::Reduce::Kind::Max>},
        {REDUCE_MIN, reduce<op::Reduce::Kind::Min>},
        {REDUCE_PROD, productOfAll},
        {ARG_MAX, extremeIndex<false>},
        {ARG_MIN, extremeIndex<true>},
        {TOPK_V2, largestFew},
    };
}

} // namespace binpoint::tflite
