#include "model/compose/layers.h"
#include "model/import/array_functions.h"
#include "model/import/einsum.h"
#include "model/import/keras/layer_table.h"

#include <algorithm>

namespace binpoint::keras {
namespace {

using Kind = op::Binary::Kind;

/// Keras 2 keeps the steps that every mask keeps. Keras 3 keeps those that any does, and all if a tensor has no mask.
std::optional<NodeId> mergedMask(const Call& call, const std::vector<Tensor>& inputs)
{
    const bool keras3 = call.layer.keras3;
    std::optional<NodeId> merged;
    for (const Tensor& input : inputs) {
        if (!input.mask && keras3)
            return std::nullopt;
        if (input.mask && input.mask != merged)
            merged =
                merged ? call.builder.binary(keras3 ? Kind::Maximum : Kind::Minimum, *merged, *input.mask) : input.mask;
    }
    return merged;
}

/// The inputs at one rank. Unlike NumPy, Keras inserts the missing axes after the batch axis.
std::vector<Tensor> alignedInputs(const Call& call)
{
    Builder& builder = call.builder;
    std::vector<Tensor> inputs = call.inputs();
    int rank = 0;
    for (const Tensor& input : inputs)
        rank = std::max(rank, builder.rank(input.node));
    for (Tensor& input : inputs)
        while (builder.rank(input.node) < rank)
            input.node = expandDims(builder, input.node, 1);
    return inputs;
}

Tensor combined(const Call& call, Kind kind, const std::vector<Tensor>& inputs)
{
    const std::optional<NodeId> mask = mergedMask(call, inputs);
    NodeId result = inputs.front().node;
    for (std::size_t i = 1; i < inputs.size(); ++i)
        result = call.builder.binary(kind, result, inputs[i].node);
    return {result, mask};
}

template <Kind Operation>
Outputs merge(Call& call)
{
    return combined(call, Operation, alignedInputs(call));
}

template <Kind Operation>
Outputs extreme(Call& call)
{
    const std::vector<Tensor> inputs = alignedInputs(call);
    if (call.layer.keras3 && std::ranges::count(inputs, inputs.front().mask, &Tensor::mask) != std::ssize(inputs))
        refuse("inputs with different masks are not supported");
    return combined(call, Operation, inputs);
}

/// In Keras 3 a masked step counts as 1, and gives 0 where every input is masked.
Outputs multiply(Call& call)
{
    Builder& builder = call.builder;
    std::vector<Tensor> inputs = alignedInputs(call);
    if (!call.layer.keras3)
        return combined(call, Kind::Multiply, inputs);
    for (Tensor& input : inputs) {
        if (input.mask) {
            const NodeId live = expandDims(builder, *input.mask, -1);
            input.node = select(builder, live, input.node, builder.scalar(1));
        }
    }
    Tensor result = combined(call, Kind::Multiply, inputs);
    if (result.mask)
        result.node = builder.product(result.node, expandDims(builder, *result.mask, -1));
    return result;
}

Outputs average(Call& call)
{
    const std::vector<Tensor> inputs = alignedInputs(call);
    const Tensor total = combined(call, Kind::Add, inputs);
    const NodeId share = call.builder.scalar(1 / static_cast<float>(inputs.size()));
    return Tensor{call.builder.product(total.node, share), total.mask};
}

/// Joins the masks along an axis that they have too.
std::optional<NodeId> joinedMasks(Builder& builder, const std::vector<Tensor>& inputs, int axis)
{
    if (std::ranges::none_of(inputs, [](const Tensor& input) { return input.mask.has_value(); }))
        return std::nullopt;
    std::vector<NodeId> masks;
    for (const Tensor& input : inputs) {
        const Shape shape = builder.shape(input.node);
        masks.push_back(input.mask ? *input.mask
                                   : builder.broadcast(builder.scalar(1), {shape.begin(), shape.end() - 1}));
    }
    return builder.concat(masks, axis);
}

Outputs concatenate(Call& call)
{
    Builder& builder = call.builder;
    const std::vector<Tensor> inputs = call.inputs();
    const int axis = resolveAxis(call.integer("axis", -1), builder.rank(call.x()));
    std::vector<NodeId> parts;
    for (const Tensor& input : inputs)
        parts.push_back(input.node);
    const NodeId joined = builder.concat(parts, axis);
    return Tensor{joined,
                  axis == builder.rank(joined) - 1 ? mergedMask(call, inputs) : joinedMasks(builder, inputs, axis)};
}

Outputs dot(Call& call)
{
    Builder& builder = call.builder;
    std::vector<Tensor> inputs = call.inputs();
    const std::vector<int> axes = call.integers(call.option("axes"));
    if (inputs.size() != 2 || axes.empty())
        refuse("it needs two inputs and the axes to sum over");

    // Both operands have the batch axis n and the summed axis s; each keeps its other axes.
    std::array<std::string, 2> terms;
    std::string result = "n";
    for (const int side : {0, 1}) {
        NodeId& x = inputs[side].node;
        const int summed = resolveAxis(side == 0 ? axes.front() : axes.back(), builder.rank(x));
        if (call.flag("normalize"))
            x = l2Normalize(builder, x, summed, call.layer.keras3 ? 1e-14F : 1e-12F);
        terms[side] = "n";
        for (int axis = 1; axis < builder.rank(x); ++axis) {
            if (axis != summed)
                result += static_cast<char>('A' + result.size());
            terms[side] += axis == summed ? 's' : result.back();
        }
    }
    const NodeId y =
        einsum(builder, fmt::format("{},{}->{}", terms[0], terms[1], result), {inputs[0].node, inputs[1].node});
    return result.size() == 1 ? expandDims(builder, y, 1) : y;
}

} // namespace

LayerRules mergingLayers()
{
    return {
        {{"Add"}, merge<Kind::Add>},
        {{"Subtract"}, merge<Kind::Subtract>},
        {{"Multiply"}, multiply},
        {{"Maximum"}, extreme<Kind::Maximum>},
        {{"Minimum"}, extreme<Kind::Minimum>},
        {{"Average"}, average},
        {{"Concatenate"}, concatenate},
        {{"Dot"}, dot},
    };
}

} // namespace binpoint::keras
