#include "model/import/onnx/element_types.h"
#include "model/import/onnx/operators.h"

#include <algorithm>
#include <cmath>

/// Operators that make constants, or change nothing but a type.
namespace binpoint::onnx_import {
namespace {

Value constant(Call& call)
{
    if (call.node.attributes.size() != 1)
        refuse("it has to hold exactly one value");
    const std::string& name = call.node.attributes.begin()->first;
    const Attribute& attribute = call.node.attribute(name);
    if (attribute.tensor)
        return Value::of(*attribute.tensor);
    Array array{{static_cast<int>(attribute.numbers.size())}, {attribute.numbers.begin(), attribute.numbers.end()}};
    if (!name.ends_with('s') && array.values.size() == 1)
        array.shape.clear();
    return Value::of(std::move(array), name.starts_with("value_int") ? ElementType::int64() : ElementType{});
}

Value filled(const Shape& shape, float value, ElementType type)
{
    return Value::of(Array{shape, std::vector<float>(elementCount(checkedShape(shape)), value)}, type);
}

Value constantOfShape(Call& call)
{
    if (!call.node.has("value"))
        return filled(call.integers(0), 0, {});
    const std::optional<Tensor>& tensor = call.node.attribute("value").tensor;
    if (!tensor || tensor->array->values.size() != 1)
        refuse("its value is not one number");
    return filled(call.integers(0), tensor->array->values[0], tensor->type);
}

Value range(Call& call)
{
    const double start = call.scalar(0);
    const double step = call.scalar(2);
    Array array{{checkedExtent(std::max(toInt(std::ceil((call.scalar(1) - start) / step)), 0))}};
    for (int i = 0; i < array.shape[0]; ++i)
        array.values.push_back(static_cast<float>(start + i * step));
    return Value::of(std::move(array));
}

Value shapeOf(Call& call)
{
    const Shape shape = call.shape(0);
    const int rank = call.rank(0);
    const auto place = [&](int axis) { return std::clamp(axis < 0 ? axis + rank : axis, 0, rank); };
    const int start = place(call.node.integer("start", 0));
    return Value::of(
        Shape(shape.begin() + start, shape.begin() + std::max(start, place(call.node.integer("end", rank)))));
}

Value sizeOf(Call& call)
{
    return filled({}, static_cast<float>(elementCount(call.shape(0))), ElementType::int64());
}

Value mapped(const Call& call, const std::function<float(float)>& function, std::optional<ElementType> type = {})
{
    Array array = call.constant(0);
    std::ranges::transform(array.values, array.values.begin(), function);
    return Value::of(std::move(array), type);
}

Operator rounding(std::string_view name, float (*function)(float))
{
    return {name, "", [function](Call& call) { return mapped(call, function); }};
}

/// Fixed point has no such values, so a computed tensor is taken to have none.
Value isNotFinite(Call& call)
{
    const bool findsNegative = call.node.integer("detect_negative", 1) != 0;
    const bool findsPositive = call.node.integer("detect_positive", 1) != 0;
    if (!call.isConstant(0)) {
        if (!call.builder[call.operand(0)].is<op::Input>()) // samples are refused unless they are finite
            call.conversion.notice(fmt::format("{} of a computed tensor is taken as false, so it guards against "
                                               "nothing, such as a row that a mask hides wholly",
                                               call.node.op),
                                   Problem::Severity::Warning);
        return filled(call.shape(0), 0, ElementType::boolean());
    }
    const auto matches = [&](float x) -> float {
        return call.node.op == "IsNaN" ? std::isnan(x) : std::isinf(x) && (x < 0 ? findsNegative : findsPositive);
    };
    return mapped(call, matches, ElementType::boolean());
}

/// Keras takes indices as floats and casts them. Index inputs hold whole numbers, so nothing has to be cut off.
void requireIndexInput(Call& call)
{
    NodeId source = call.operand(0);
    while (call.builder[source].is<op::Reshape, op::Transpose, op::Slice>())
        source = call.builder[source].inputs[0];
    if (!call.builder[source].is<op::Input>())
        refuse("a cast of computed reals to integers is not supported; export the model without it");
    call.conversion.truncatedInputs.push_back(source);
}

/// The largest and least integers mean "to the end" in a slice, and have lost the digits that wrapping would leave.
bool isEndMark(float value, ElementType to)
{
    return to.bits >= 32 && std::abs(value) >= 0x1p31F;
}

Value cast(Call& call, ElementType to)
{
    using Kind = ElementType::Kind;
    const ElementType from = call.type(0);
    if (to.kind == Kind::Unsupported || from.kind == Kind::Unsupported)
        refuse(
            "a cast of or to strings, complex numbers or 8-bit floats is not supported; export the model in float32");
    if (to.kind == Kind::Real && to.bits < 32)
        call.conversion.notice("the model's 16-bit floats are computed as float32");
    if (to.kind == Kind::Boolean && from.kind != Kind::Boolean) {
        if (call.isConstant(0))
            return mapped(
                call, [](float x) -> float { return x != 0; }, to);
        const NodeId size = call.builder.unary(call.operand(0), {Curve::Kind::Abs});
        return Value::of(call.builder.binary(op::Binary::Kind::Greater, size, call.builder.scalar(0)), to);
    }
    if (to.isInteger() && call.isConstant(0))
        return mapped(
            call, [&](float x) { return isEndMark(x, to) ? x : asInteger(x, to); }, to);
    if (to.isInteger() && from.kind == Kind::Real)
        requireIndexInput(call);
    if (to.isInteger() && from.isInteger() && to.bits < 32 &&
        (to.lowest() > from.lowest() || to.highest() < from.highest()))
        refuse("a cast to narrower integers wraps around, which is not supported; export the model without it");
    if (to.kind == Kind::Unsigned && from.kind == Kind::Signed)
        call.conversion.notice("a cast to unsigned integers keeps a negative value, and does not wrap it around",
                               Problem::Severity::Warning);
    Value same = call.value(0);
    same.type = to;
    return same;
}

Results dropout(Call& call)
{
    if (call.has(2) && call.scalar(2) != 0 && (!call.has(1) || call.scalar(1) != 0))
        refuse("Dropout is in training mode; export the model for inference");
    call.disregard(1);
    if (!call.wants(1))
        return call.value(0);
    return std::vector{call.value(0), filled(call.shape(0), 1, ElementType::boolean())};
}

} // namespace

Operators constantOperators()
{
    return {
        {"Cast", "to [saturate] [round_mode]",
         [](Call& call) { return cast(call, ElementType::fromCode(call.node.integer("to"))); }},
        {"CastLike", "[saturate] [round_mode]", [](Call& call) { return cast(call, call.type(1)); }},
        {"Constant", "value value_float value_floats value_int value_ints", constant},
        {"ConstantOfShape", "value", constantOfShape},
        {"Dropout", "[is_test] [ratio] [seed]", dropout},
        {"Identity", "", [](Call& call) { return call.value(0); }},
        {"IsInf", "detect_negative detect_positive", isNotFinite},
        {"IsNaN", "", isNotFinite},
        {"Range", "", range},
        {"Shape", "start end", shapeOf},
        {"Size", "", sizeOf},
        rounding("Ceil", [](float x) { return std::ceil(x); }),
        rounding("Floor", [](float x) { return std::floor(x); }),
        rounding("Round", [](float x) { return std::nearbyint(x); }),
    };
}

} // namespace binpoint::onnx_import
