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
        kernel.bits = exact->bits;
        bias.integers = exact->bias;
        const QFormat input = program.format(node.inputs[0]);
        for (std::size_t channel = 0; channel < exact->bias.size(); ++channel) {
            const QFormat format = kernel.formats.emplace_back(exact->format(channel));
            bias.formats.push_back({32, format.fraction + input.fraction, true, false, format.scale * input.scale});
        }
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
        tensor.formats.assign(tensor.rows(), program.format(id));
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
        array.values.push_back(static_cast<float>(formats[i / width].real(integers[i])));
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
