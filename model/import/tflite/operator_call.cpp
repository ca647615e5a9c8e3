#include "model/import/tflite/operator_call.h"

#include "model/import/array_functions.h"
#include "model/import/tflite/option_fields.h"
#include "model/import/tflite/tensor_types.h"

#include <algorithm>

namespace binpoint::tflite {
namespace {

RealRange limitsOf(schema::Activation activation)
{
    using enum schema::Activation;
    switch (activation) {
    case NONE:
        return {};
    case RELU:
        return {0, unbounded};
    case RELU_N1_TO_1:
        return {-1, 1};
    case RELU6:
        return {0, 6};
    case TANH: // TensorFlow Lite's kernels skip it or fail
        refuse("the fused activation TANH is not supported");
    }
    refuse("the fused activation {} is not supported", static_cast<int>(activation));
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
        keepScale(conversion.nodes.emplace(index, builder.constant(array(position))).first->second, index);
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

void OperatorCall::keepScale(NodeId id, int tensor) const
{
    if (const std::optional<FileScale> scale = fileScaleOf(conversion.file.tensor(tensor)))
        builder.setFileScale(id, *scale);
}

NodeId OperatorCall::activated(NodeId x, schema::Activation activation) const
{
    const RealRange limits = limitsOf(activation);
    const RealRange range = canSaturate(conversion.file, m_operator) ? rangeOf(outputTensor()) : RealRange{};
    m_saturated = true;
    return builder.clamp(x, std::max(limits.low, range.low), std::min(limits.high, range.high));
}

Results OperatorCall::convertWith(Results (*convert)(const OperatorCall&)) const
{
    checkTypes(conversion.file, m_operator);
    const bool movesComplex = outputCount() == 1 && outputTensor().type() == schema::Type::COMPLEX64 &&
                              conversion.file.code(m_operator) != schema::Code::RFFT2D;
    Results results = movesComplex ? onBothParts(convert) : convert(*this);
    refuseUnreadOptions(conversion.file, m_operator, m_optionsRead);
    if (results.size() == 1 && !m_saturated)
        results.front() = activated(results.front(), schema::Activation::NONE);
    for (int i = 0; i < std::min<int>(std::ssize(results), outputCount()); ++i)
        keepScale(results[i], m_operator.outputs()->Get(i));
    return results;
}

const OperatorTable& operators()
{
    static const OperatorTable table = [] {
        OperatorTable all;
        for (const auto family :
             {arithmeticOperators, complexOperators, layerOperators, movementOperators, stateOperators})
            all.merge(family());
        return all;
    }();
    return table;
}

} // namespace binpoint::tflite
