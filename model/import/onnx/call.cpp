#include "model/import/onnx/call.h"

#include "model/base/limits.h"

#include <algorithm>
#include <numeric>

namespace binpoint::onnx_import {
namespace {

void checkIsPlainTensor(const Value& value)
{
    if (value.sequence)
        refuse("it takes a tensor, but is given a sequence");
    if (value.type && value.type->kind == ElementType::Kind::Unsupported)
        refuse("it works on strings, complex numbers or 8-bit floats; export the model in float32");
    if (value.grid)
        refuse("it works on the integers of a QuantizeLinear; open the float model, or one quantized in QDQ form");
}

} // namespace

Value Value::of(Array array, std::optional<ElementType> type)
{
    return {.literal = std::make_shared<const Array>(std::move(array)), .type = type};
}

Value Value::of(const std::vector<int>& list)
{
    return of(Array{{static_cast<int>(list.size())}, {list.begin(), list.end()}}, ElementType::int64());
}

NodeId Conversion::node(const Value& value)
{
    checkIsPlainTensor(value);
    if (!value.literal)
        return value.node;
    if (value.literal->values.empty())
        refuse("it works on a tensor without elements ({})", describe(value.literal->shape));
    if (!m_literalNodes.contains(value.literal))
        m_literalNodes.emplace(value.literal, builder.constant(*value.literal));
    return m_literalNodes.at(value.literal);
}

Shape Conversion::shape(const Value& value) const
{
    if (value.sequence)
        checkIsPlainTensor(value);
    return value.literal ? value.literal->shape : builder.shape(value.node);
}

bool Conversion::isConstant(const Value& value) const
{
    return value.literal || (!value.sequence && builder.isConstant(value.node));
}

void Conversion::notice(const std::string& text, Problem::Severity severity)
{
    if (std::ranges::count(notices, text, &Problem::text) == 0)
        notices.push_back({severity, {}, text});
}

Call::Call(Conversion& conversion, const FileNode& node, std::vector<std::optional<Value>> operands)
    : conversion(conversion), builder(conversion.builder), node(node), m_operands(std::move(operands)),
      m_wasRead(m_operands.size())
{
}

const Value& Call::value(int index) const
{
    if (!has(index))
        refuse("it lacks its input number {}", index + 1);
    m_wasRead[index] = true;
    return *m_operands[index];
}

void Call::disregard(int index) const
{
    if (has(index))
        m_wasRead[index] = true;
}

void Call::checkAllWasRead() const
{
    for (const auto& [name, attribute] : node.attributes)
        if (!attribute.wasRead)
            refuse("{} with the option '{}' is not supported on such inputs; export the model without it", node.op,
                   name);
    for (int i = 0; i < operandCount(); ++i)
        if (has(i) && !m_wasRead[i])
            refuse("{} with an input number {} ('{}') is not supported", node.op, i + 1, node.inputs[i]);
}

std::optional<NodeId> Call::optionalOperand(int index)
{
    return has(index) ? std::optional(operand(index)) : std::nullopt;
}

bool Call::allConstant() const
{
    return std::ranges::all_of(m_operands, [&](auto& operand) { return !operand || conversion.isConstant(*operand); });
}

Array Call::constant(int index) const
{
    const Value& given = value(index);
    checkIsPlainTensor(given);
    if (!isConstant(index))
        refuse("{} needs '{}' to be constant, but it is computed from the model's inputs", node.op, node.inputs[index]);
    return given.literal ? *given.literal : builder.array(given.node);
}

float Call::scalar(int index) const
{
    const Array array = constant(index);
    if (array.values.size() != 1)
        refuse("'{}' has to be one number, but its shape is {}", node.inputs[index], describe(array.shape));
    return array.values[0];
}

std::vector<int> Call::integers(int index) const
{
    std::vector<int> list;
    std::ranges::transform(constant(index).values, std::back_inserter(list), toInt);
    return list;
}

std::vector<int> Call::list(const std::string& attribute, int index) const
{
    return has(index) ? integers(index) : node.integers(attribute);
}

Shape checkedShape(Shape shape)
{
    std::ranges::for_each(shape, checkedExtent);
    if (shape.size() > limits::rank || elementCount(shape) > limits::tensorElements)
        refuse("a tensor of {} is past the limit of {} axes and {} elements", describe(shape), limits::rank,
               limits::tensorElements);
    return shape;
}

int checkedExtent(std::int64_t length)
{
    if (length < 0 || length > limits::tensorElements)
        refuse("a length of {} lies outside the limits of 0 and {}", length, limits::tensorElements);
    return static_cast<int>(length);
}

Shape alongAxis(int length, int axis, int rank)
{
    Shape shape(rank, 1);
    shape[resolveAxis(axis, rank)] = length;
    return shape;
}

NodeId alongLastAxis(Builder& builder, NodeId x, int axis, const std::function<NodeId(NodeId)>& work)
{
    std::vector<int> order = countFrom(0, builder.rank(x));
    std::rotate(order.begin() + axis, order.begin() + axis + 1, order.end());
    return builder.transpose(work(builder.transpose(x, order)), inverseOrder(order));
}

} // namespace binpoint::onnx_import
