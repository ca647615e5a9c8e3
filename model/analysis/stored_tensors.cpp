#include "model/analysis/stored_tensors.h"

#include <cmath>

namespace binpoint {
namespace {

std::vector<StoredTensor> weightsAndBias(const Program& program, NodeId id)
{
    const Node& node = (*program.graph)[id];
    const Weights& weights = *node.weights();
    StoredTensor kernel{"weights", {program.graph, &weights.kernel}};
    StoredTensor bias{"bias", std::make_shared<const Array>(Array{{weights.kernel.shape.front()}, weights.bias})};
    if (const auto* exact = program.isFloat() ? nullptr : std::get_if<IntegerWeights>(&program.arithmetic[id].rule)) {
        kernel.integers.assign(exact->kernel.begin(), exact->kernel.end());
        kernel.fractions = exact->fractions;
        kernel.bits = exact->bits;
        bias.integers = exact->bias;
        for (const int fraction : exact->fractions)
            bias.fractions.push_back(fraction + program.format(node.inputs[0]).fraction);
    }
    return {std::move(kernel), std::move(bias)};
}

StoredTensor constantOperand(const Program& program, NodeId id, std::size_t position)
{
    const Node& node = (*program.graph)[id];
    StoredTensor tensor{
        fmt::format("operand {}", position),
        std::make_shared<const Array>(Array{withoutOnes(node.shape), *node.as<op::Constant>()->values})};
    if (const auto* exact = program.isFloat() ? nullptr : std::get_if<Literals>(&program.arithmetic[id].rule)) {
        tensor.integers.assign(exact->values.begin(), exact->values.end());
        tensor.fractions.assign(tensor.rows(), program.format(id).fraction);
        tensor.bits = program.format(id).bits;
    }
    return tensor;
}

} // namespace

Array StoredTensor::rounded() const
{
    Array array{reals->shape};
    const std::size_t width = columns();
    for (std::size_t i = 0; i < integers.size(); ++i)
        array.values.push_back(std::ldexp(static_cast<float>(integers[i]), -fractions[i / width]));
    return array;
}

std::vector<StoredTensor> storedTensors(const Program& program, NodeId id)
{
    const Graph& graph = *program.graph;
    std::vector<StoredTensor> tensors = graph[id].weights() ? weightsAndBias(program, id) : std::vector<StoredTensor>();
    for (std::size_t position = 0; position < graph[id].inputs.size(); ++position)
        if (const NodeId operand = graph[id].inputs[position]; graph[operand].is<op::Constant>())
            tensors.push_back(constantOperand(program, operand, position));
    return tensors;
}

std::vector<StoredTensor> storedTensors(const SavedLayer& layer)
{
    std::vector<StoredTensor> tensors;
    for (const auto& [name, array] : layer.tensors)
        if (!array->values.empty())
            tensors.push_back({name, array});
    return tensors;
}

} // namespace binpoint
