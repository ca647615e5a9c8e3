#include "model/import/tflite/operator_call.h"

#include "model/import/array_functions.h"

#include <cmath>

namespace binpoint::tflite {
namespace {

/// A converter drops a ReLU or ReLU6 whose work the saturation of an 8-bit result does.
schema::Activation impliedActivation(const schema::Tensor& result)
{
    const std::vector<Scaling> scalings = scalingsOf(result);
    const bool isSigned = result.type() == schema::Type::INT8;
    if (scalings.size() != 1 || !(isSigned || result.type() == schema::Type::UINT8) ||
        scalings[0].zeroPoint != (isSigned ? -128 : 0))
        return schema::Activation::NONE;
    const float step = scalings[0].scale;
    return std::abs(255 * step - 6) < step ? schema::Activation::RELU6 : schema::Activation::RELU;
}

} // namespace

OperatorCall::OperatorCall(Conversion& conversion, const schema::Operator& op)
    : conversion(conversion), builder(conversion.builder), m_operator(op), m_inputs(listOf(op.inputs()))
{
}

int OperatorCall::inputIndex(int position) const
{
    if (!has(position))
        refuse("its operand {} is missing", position);
    return m_inputs[position];
}

int OperatorCall::outputIndex() const
{
    if (outputCount() == 0)
        refuse("it has no result");
    return m_operator.outputs()->Get(0);
}

NodeId OperatorCall::input(int position) const
{
    const int index = inputIndex(position);
    if (!conversion.nodes.contains(index))
        conversion.nodes.emplace(index, builder.constant(array(position)));
    return conversion.nodes.at(index);
}

std::vector<NodeId> OperatorCall::inputs() const
{
    std::vector<NodeId> nodes;
    for (int position = 0; position < inputCount(); ++position)
        nodes.push_back(input(position));
    return nodes;
}

Array OperatorCall::array(int position) const
{
    const int index = inputIndex(position);
    if (const auto made = conversion.nodes.find(index); made != conversion.nodes.end())
        return builder.array(made->second);
    return conversion.file.values(conversion.file.tensor(index));
}

std::vector<int> OperatorCall::integers(int position) const
{
    return wholeNumbers(array(position));
}

int OperatorCall::integer(int position) const
{
    const std::vector<int> numbers = integers(position);
    if (numbers.size() != 1)
        refuse("its operand {} must be one number", position);
    return numbers.front();
}

NodeId OperatorCall::activated(NodeId x, schema::Activation activation) const
{
    using enum schema::Activation;
    switch (activation == NONE ? impliedActivation(outputTensor()) : activation) {
    case NONE:
        return x;
    case RELU:
        return builder.clamp(x, 0);
    case RELU_N1_TO_1:
        return builder.clamp(x, -1, 1);
    case RELU6:
        return builder.clamp(x, 0, 6);
    case TANH:
        return builder.unary(x, {Curve::Kind::Tanh});
    }
    refuse("the fused activation {} is not supported", static_cast<int>(activation));
}

} // namespace binpoint::tflite
