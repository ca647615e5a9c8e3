#include "model/compose/layers.h"
#include "model/import/array_functions.h"
#include "model/import/onnx/operators.h"

#include <algorithm>
#include <cmath>

namespace binpoint::onnx_import {
namespace {

using BinaryKind = op::Binary::Kind;

/// Before opset 7 the second operand may be lined up with an axis of the first.
NodeId secondOperand(Call& call)
{
    if (!call.node.has("axis"))
        return call.operand(1);
    Shape shape = call.shape(1);
    shape.resize(std::max(call.rank(0) - call.axis({}), call.rank(1)), 1);
    return call.builder.reshape(call.operand(1), shape);
}

/// Each element of a constant operand, broadcast to the shape.
std::vector<float> spread(const Call& call, int index, const Shape& shape)
{
    Array array = call.constant(index);
    array.shape.insert(array.shape.begin(), shape.size() - array.shape.size(), 1);
    std::vector<float> values;
    if (elementCount(shape) > 0)
        for (const int element : broadcastView(array.shape, shape).elements())
            values.push_back(array.values[element]);
    return values;
}

/// For what the graph has no operation for, or would turn into NaN.
Value foldPair(const Call& call, const std::function<double(double, double)>& function,
               std::optional<ElementType> type = {})
{
    Array result{checkedShape(broadcastShapes(call.shape(0), call.shape(1)))};
    std::ranges::transform(spread(call, 0, result.shape), spread(call, 1, result.shape),
                           std::back_inserter(result.values),
                           [&](float a, float b) { return static_cast<float>(function(a, b)); });
    return Value::of(std::move(result), type);
}

NodeId arithmetic(Call& call, BinaryKind kind)
{
    const NodeId first = call.operand(0);
    return call.builder.binary(kind, first, secondOperand(call));
}

Results divide(Call& call)
{
    if (call.type(0).isInteger())
        return foldPair(call, [](double a, double b) { return std::trunc(a / b); });
    return arithmetic(call, BinaryKind::Divide);
}

Value modulo(Call& call)
{
    if (call.node.integer("fmod", 0) != 0)
        return foldPair(call, [](double a, double b) { return std::fmod(a, b); });
    return foldPair(call, [](double a, double b) { return a - std::floor(a / b) * b; });
}

Curve powerCurve(float exponent)
{
    if (exponent == 1)
        return {};
    return exponent == 0.5F ? Curve{Curve::Kind::Sqrt} : Curve{Curve::Kind::Power, exponent};
}

/// A curve has one exponent, so the elements are sorted by theirs, raised, and put back.
NodeId raisedByElement(Call& call, const Shape& shape)
{
    constexpr std::size_t mostExponents = 64;
    Builder& builder = call.builder;
    const std::vector<float> exponents = spread(call, 1, shape);
    if (!std::ranges::all_of(exponents, [](float exponent) { return std::isfinite(exponent); }))
        refuse("its exponent is not finite");
    std::map<float, std::vector<int>> elementsByExponent;
    for (int i = 0; i < std::ssize(exponents); ++i)
        elementsByExponent[exponents[i]].push_back(i);
    if (elementsByExponent.size() > mostExponents)
        refuse("Pow with more than {} different exponents is not supported", mostExponents);

    const NodeId base = builder.broadcast(call.operand(0), shape);
    if (elementsByExponent.size() == 1)
        return builder.unary(base, powerCurve(exponents[0]));
    const NodeId flat = builder.reshape(base, {static_cast<int>(exponents.size())});
    std::vector<NodeId> pieces;
    std::vector<int> order;
    for (const auto& [exponent, elements] : elementsByExponent) {
        pieces.push_back(builder.unary(builder.gather(flat, elements, 0), powerCurve(exponent)));
        order.insert(order.end(), elements.begin(), elements.end());
    }
    return builder.reshape(builder.gather(builder.concat(pieces, 0), inverseOrder(order), 0), shape);
}

Results power(Call& call)
{
    Builder& builder = call.builder;
    const bool isWhole = call.type(0).isInteger();
    if (call.allConstant() || isWhole)
        return foldPair(call,
                        [&](double a, double b) { return isWhole ? std::trunc(std::pow(a, b)) : std::pow(a, b); });
    if (call.isConstant(0) && std::ranges::all_of(call.constant(0).values, [](float base) { return base > 0; })) {
        const NodeId logarithm = builder.unary(call.operand(0), {Curve::Kind::Log});
        return builder.unary(builder.product(call.operand(1), logarithm), {Curve::Kind::Exp});
    }
    return raisedByElement(call, checkedShape(broadcastShapes(call.shape(0), call.shape(1))));
}

NodeId overAll(Call& call, BinaryKind kind)
{
    NodeId result = call.operand(0);
    for (int i = 1; i < call.operandCount(); ++i)
        result = call.builder.binary(kind, result, call.operand(i));
    return result;
}

NodeId mean(Call& call)
{
    const NodeId sum = overAll(call, BinaryKind::Add);
    return call.builder.product(sum, call.builder.scalar(1.0F / static_cast<float>(call.operandCount())));
}

Operator comparison(std::string_view name, Relation relation)
{
    return {name, "axis [broadcast]", [relation](Call& call) {
                const NodeId first = call.operand(0);
                return Value::of(compare(call.builder, relation, first, secondOperand(call)), ElementType::boolean());
            }};
}

NodeId sign(Call& call)
{
    const NodeId zero = call.builder.scalar(0);
    const NodeId positive = compare(call.builder, Relation::Greater, call.operand(0), zero);
    return call.builder.difference(positive, compare(call.builder, Relation::Less, call.operand(0), zero));
}

Value where(Call& call)
{
    Builder& builder = call.builder;
    const Shape shape = checkedShape(broadcastShapes(broadcastShapes(call.shape(0), call.shape(1)), call.shape(2)));
    if (call.allConstant()) {
        const std::vector<float> condition = spread(call, 0, shape);
        const std::vector<float> chosen = spread(call, 1, shape);
        Array result{shape, spread(call, 2, shape)};
        for (std::size_t i = 0; i < condition.size(); ++i)
            result.values[i] = condition[i] != 0 ? chosen[i] : result.values[i];
        return Value::of(std::move(result), call.type(1));
    }
    if (call.isConstant(0)) {
        const std::vector<float> condition = call.constant(0).values;
        if (const auto zeros = std::ranges::count(condition, 0.0F); zeros == 0 || zeros == std::ssize(condition))
            return Value::of(builder.broadcast(call.operand(zeros == 0 ? 1 : 2), shape), call.type(1));
    }
    const NodeId condition = call.operand(0);
    const NodeId chosen = call.operand(1);
    return Value::of(select(builder, condition, chosen, call.operand(2)), call.type(1));
}

} // namespace

Operators arithmeticOperators()
{
    return {
        {"Add", "axis [broadcast]", [](Call& call) { return arithmetic(call, BinaryKind::Add); }},
        {"And", "axis [broadcast]", [](Call& call) { return arithmetic(call, BinaryKind::Minimum); }},
        {"Div", "axis [broadcast]", divide},
        {"Max", "", [](Call& call) { return overAll(call, BinaryKind::Maximum); }},
        {"Mean", "", mean},
        {"Min", "", [](Call& call) { return overAll(call, BinaryKind::Minimum); }},
        {"Mod", "fmod", modulo},
        {"Mul", "axis [broadcast]", [](Call& call) { return arithmetic(call, BinaryKind::Multiply); }},
        {"Neg", "", [](Call& call) { return negated(call.builder, call.operand(0)); }},
        {"Not", "", [](Call& call) { return opposite(call.builder, call.operand(0)); }},
        {"Or", "axis [broadcast]", [](Call& call) { return arithmetic(call, BinaryKind::Maximum); }},
        {"Pow", "[broadcast]", power},
        {"Sign", "", sign},
        {"Sub", "axis [broadcast]", [](Call& call) { return arithmetic(call, BinaryKind::Subtract); }},
        {"Sum", "", [](Call& call) { return overAll(call, BinaryKind::Add); }},
        {"Where", "", where},
        comparison("Equal", Relation::Equal),
        comparison("Greater", Relation::Greater),
        comparison("GreaterOrEqual", Relation::GreaterEqual),
        comparison("Less", Relation::Less),
        comparison("LessOrEqual", Relation::LessEqual),
        comparison("Xor", Relation::NotEqual),
    };
}

} // namespace binpoint::onnx_import
