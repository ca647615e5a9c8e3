#include "codegen/interchange/constants.h"

#include "codegen/interchange/layouts.h"
#include "model/program/rounding.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace binpoint::interchange {
namespace {

/// The integers have their channels first.
template <class Integer>
void setIntegers(Tensor& tensor, const std::vector<Integer>& integers, Grid grid)
{
    const std::size_t perChannel = integers.size() / grid.fractions.size();
    for (std::size_t i = 0; i < integers.size(); ++i)
        tensor.values[i] = std::ldexp(static_cast<double>(integers[i]), -grid.fractions[i / perChannel]);
    if (std::ranges::count(grid.fractions, grid.fractions[0]) == std::ssize(grid.fractions))
        grid.fractions.resize(1);
    tensor.grid = std::move(grid);
}

const IntegerWeights* integerWeights(const Program& program, NodeId id)
{
    return program.isFloat() ? nullptr : std::get_if<IntegerWeights>(&program.arithmetic[id].rule);
}

/// From [O, window..., C / groups], flipped as the graph keeps it, to [C, O / groups, window...].
void layOutTransposed(Tensor& kernel, int groups)
{
    const int outputs = kernel.shape.front() / groups;
    const int inputs = kernel.shape.back();
    const int taps = static_cast<int>(kernel.values.size()) / (groups * outputs * inputs);
    kernel.values = picked(
        kernel.values,
        {{groups, inputs, outputs, taps}, {outputs * taps * inputs, 1, taps * inputs, -inputs}, (taps - 1) * inputs});
    kernel.shape.pop_back();
    kernel.shape[0] = outputs;
    kernel.shape.insert(kernel.shape.begin(), groups * inputs);
    if (!kernel.grid || kernel.grid->fractions.size() == 1)
        return;
    // With groups, no one axis runs over the output channels, unless each has one input. The values stay exact as
    // reals.
    if (groups == 1)
        kernel.grid->axis = 1;
    else if (inputs * outputs > 1)
        kernel.grid.reset();
}

} // namespace

std::optional<Grid> gridOf(const Program& program, NodeId id)
{
    // No runtime rounds to 32 bits, and its floats are about as fine.
    if (program.isFloat() || program.format(id).bits == 32)
        return std::nullopt;
    const QFormat format = program.format(id);
    return Grid{format.bits, format.isSigned, {format.fraction}};
}

float tieBreakerOf(const Program& program, NodeId id)
{
    // A shift by s leaves one value in 2^s on a tie. Calibration cancels the mean error of rounding those up, so a
    // runtime that rounds them to even would be left with the opposite error.
    constexpr int rareFrom = 5;
    if (!gridOf(program, id) || !(*program.graph)[id].is<op::Binary, op::Concat>())
        return 0;
    const Arithmetic& arithmetic = program.arithmetic[id];
    const int shift = std::ranges::max(arithmetic.rescales.shifts());
    return shift > 0 && shift < rareFrom ? std::ldexp(1.0F, -arithmetic.format.fraction - rareFrom) : 0;
}

Tensor constantOf(const Program& program, NodeId id)
{
    const Node& node = (*program.graph)[id];
    const std::vector<float>& values = *node.as<op::Constant>()->values;
    Tensor tensor{node.name, node.shape, {values.begin(), values.end()}};
    if (const std::optional<Grid> grid = gridOf(program, id))
        setIntegers(tensor, std::get<Literals>(program.arithmetic[id].rule).values, *grid);
    return tensor;
}

Tensor kernelOf(const Program& program, NodeId id)
{
    const Node& node = (*program.graph)[id];
    const Array& array = node.weights()->kernel;
    Tensor kernel{node.name + "_weights", array.shape, {array.values.begin(), array.values.end()}};
    if (const IntegerWeights* weights = integerWeights(program, id))
        setIntegers(kernel, weights->kernel, {std::max(weights->bits, 8), true, weights->fractions});
    return kernel;
}

Tensor withChannelsFirst(Tensor kernel, const op::Conv& conv)
{
    if (isTransposed(conv.window)) {
        layOutTransposed(kernel, conv.groups);
    } else {
        const StridedView view =
            transposedView(kernel.shape, channelsFirstOrder(static_cast<int>(kernel.shape.size())));
        kernel.values = picked(kernel.values, view);
        kernel.shape = view.shape;
    }
    return kernel;
}

Tensor biasOf(const Program& program, NodeId id)
{
    const Node& node = (*program.graph)[id];
    const std::vector<float>& reals = node.weights()->bias;
    Tensor bias{node.name + "_bias", {static_cast<int>(reals.size())}, {reals.begin(), reals.end()}};
    const IntegerWeights* weights = integerWeights(program, id);
    if (!weights)
        return bias;
    Grid grid{32, true, weights->fractions};
    std::vector<std::int64_t> integers = weights->bias;
    for (std::size_t channel = 0; channel < integers.size(); ++channel) {
        // Neither format has wider integers, so the bias of a 64-bit accumulator may lose its lowest bits.
        int shift = 0;
        while (!std::in_range<std::int32_t>(rescale(integers[channel], shift)))
            ++shift;
        integers[channel] = rescale(integers[channel], shift);
        grid.fractions[channel] += program.format(node.inputs[0]).fraction - shift;
    }
    setIntegers(bias, integers, grid);
    return bias;
}

} // namespace binpoint::interchange
