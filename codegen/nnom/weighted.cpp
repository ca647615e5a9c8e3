#include "codegen/nnom/weighted.h"

#include "codegen/nnom/movement.h"
#include "codegen/nnom/windows.h"
#include "model/quant/profiles/nnom.h"

#include <algorithm>

namespace binpoint::nnom {
namespace {

constexpr int widestShift = 30;

bool sharesShifts(const Filter& filter)
{
    const std::int64_t unit = std::int64_t{1} << biasShift(filter.bias);
    return std::ranges::count(filter.fractions, filter.fractions[0]) == filter.outputs() &&
           std::ranges::all_of(filter.bias, [&](std::int64_t bias) { return bias % unit == 0; });
}

/// Defines the tensors and shifts of a filter whose kernel is in NNoM's order, and returns its config's first fields.
Fields defineFilter(Network& network, const std::string& name, const Filter& filter, const Shape& kernelDims,
                    int inputFraction, bool perAxis)
{
    const int count = perAxis ? filter.outputs() : 1;
    const std::size_t width = filter.outputs() / count;
    const std::vector<int> fractions(filter.fractions.begin(), filter.fractions.begin() + count);
    std::vector<int> biases;
    std::vector<int> biasFractions;
    std::vector<int> biasShifts;
    std::vector<int> outputShifts;
    for (int i = 0; i < count; ++i) {
        const auto part = std::span(filter.bias).subspan(i * width, width);
        biasShifts.push_back(biasShift(part));
        std::ranges::copy(narrowedBiases(part, biasShifts[i]), std::back_inserter(biases));
        biasFractions.push_back(inputFraction + fractions[i] - biasShifts[i]);
        outputShifts.push_back(inputFraction + fractions[i] - filter.resultFraction);
        if (outputShifts[i] < 0 || outputShifts[i] > widestShift)
            refuse("its formats need a right shift of {}, and NNoM's lie between 0 and {}; set the layer to auto",
                   outputShifts[i], widestShift);
    }
    Fields fields{{"qtype", quantizationType(count > 1)},
                  {"weight", network.constantTensor(name + "_kernel", kernelDims, filter.kernel, fractions)},
                  {"bias", network.constantTensor(name + "_bias", {filter.outputs()}, biases, biasFractions)}};
    for (const auto& [field, suffix, shifts] : {std::tuple{"output_shift", "_OUTPUT_RSHIFT", &outputShifts},
                                                std::tuple{"bias_shift", "_BIAS_LSHIFT", &biasShifts}}) {
        const std::string macro = upperCase(name) + suffix;
        network.define(fmt::format("#define {} {}", macro, braced(*shifts)));
        network.define(fmt::format("static const nnom_qformat_param_t {}_{}[] = {};", name, field, macro));
        fields.emplace_back(field, fmt::format("(nnom_qformat_param_t *){}_{}", name, field));
    }
    return fields;
}

std::vector<int> withOutputsLast(const std::vector<int>& kernel, int outputs)
{
    std::vector<int> result;
    for (const int element : transposedView({outputs, static_cast<int>(kernel.size()) / outputs}, {1, 0}).elements())
        result.push_back(kernel[element]);
    return result;
}

/// NNoM has no groups, so each output gets zeros for the channels of the other groups.
std::vector<int> withoutGroups(const Filter& filter, int channels, int groups)
{
    const std::size_t width = channels / groups;
    const std::size_t perGroup = filter.kernel.size() / groups;
    std::vector<int> kernel(filter.kernel.size() * groups);
    for (std::size_t i = 0; i < filter.kernel.size(); ++i)
        kernel[i / width * channels + i / perGroup * width + i % width] = filter.kernel[i];
    return kernel;
}

Tensor convolve(Network& network, const Tensor& x, const std::string& name, Filter filter, const Sliding& sliding,
                int groups)
{
    const int channels = sliding.input[2];
    const bool depthwise = groups > 1 && groups == channels;
    const int filters = depthwise ? filter.outputs() / channels : filter.outputs();
    if (!depthwise)
        filter.kernel = withoutGroups(filter, channels, groups);
    if (depthwise || network.isChw())
        filter.kernel = withOutputsLast(filter.kernel, filter.outputs());

    Tensor result = slide(network, x, sliding, [&](const std::string& paddingType, bool isCentred) {
        // Per-axis shifts also keep a layer from the CMSIS kernels, which assume a centred window.
        Fields fields =
            defineFilter(network, name, filter, {sliding.window[0].size, sliding.window[1].size, channels, filters},
                         x.fraction, !isCentred || !sharesShifts(filter));
        fields.insert(fields.end(), {{"filter_size", std::to_string(filters)},
                                     {"kernel_size", sliding.list(&WindowAxis::size)},
                                     {"stride_size", sliding.list(&WindowAxis::stride)},
                                     {"padding_size", "{0, 0}"},
                                     {"dilation_size", sliding.list(&WindowAxis::dilation)},
                                     {"padding_type", paddingType}});
        return Layer{.create =
                         fmt::format("{}conv2d_s({})", depthwise ? "dw_" : "", network.config("conv2d", name, fields)),
                     .scratchBytes = 4 * channels * sliding.window[0].size * sliding.window[1].size,
                     .type = "nnom_conv2d_layer_t"};
    });
    result.fraction = filter.resultFraction;
    return result;
}

Tensor convolvePoints(Network& network, const Tensor& x, const std::string& name, const Filter& filter, int channels,
                      int groups)
{
    const Tensor input = withChannels(network, x, channels);
    return convolve(network, input, name, filter,
                    {.input = input.dims, .output = {input.dims[0], input.dims[1], filter.outputs()}}, groups);
}

} // namespace

Filter filterOf(const Arithmetic& arithmetic)
{
    const auto& weights = std::get<IntegerWeights>(arithmetic.rule);
    if (arithmetic.accumulatorBits > 32 && arithmetic.format.bits == 8)
        refuse("its sums can overflow NNoM's 32 bits; give its weights or its input fewer fraction bits");
    return {
        {weights.kernel.begin(), weights.kernel.end()}, weights.bias, weights.fractions, arithmetic.format.fraction};
}

Tensor convolution(Network& network, const Tensor& x, const Program& program, NodeId id)
{
    const Graph& graph = *program.graph;
    const op::Conv& conv = *graph[id].as<op::Conv>();
    return convolve(network, x, network.name(), filterOf(program.arithmetic[id]),
                    Sliding::of(conv.window, graph[graph[id].inputs[0]].shape, graph[id].shape), conv.groups);
}

Tensor dense(Network& network, const Tensor& x, const Program& program, NodeId id)
{
    const Node& node = (*program.graph)[id];
    Filter filter = filterOf(program.arithmetic[id]);
    const int depth = node.weights()->kernel.shape.back();
    const std::string name = network.name();
    if (runsAsConvolution(node))
        return convolvePoints(network, x, name, filter, depth, 1);

    const Tensor input = relabelled(network, rowMajor(network, x), {depth});
    filter.kernel = interleaved(filter.kernel, filter.outputs(), 4);
    const std::string config = network.config(
        "dense", name, defineFilter(network, name, filter, {depth, filter.outputs()}, x.fraction, false));
    Tensor result = network.add({.create = fmt::format("dense_s({})", config), .scratchBytes = 2 * depth}, {input},
                                {filter.outputs()});
    result.fraction = filter.resultFraction;
    return result;
}

Tensor scaled(Network& network, const Tensor& x, const Filter& filter, const std::string& role)
{
    return convolvePoints(network, x, network.name(role), filter, filter.outputs(), filter.outputs());
}

Tensor rescaled(Network& network, const Tensor& x, int fraction)
{
    if (fraction == x.fraction)
        return x;
    const int lift = std::max(fraction - x.fraction, 0);
    if (lift > 6)
        refuse("NNoM cannot shift its operand left by {} bits; set the layer to auto", lift);
    const int channels = x.dims.back();
    return scaled(
        network, x,
        {std::vector(channels, 1 << lift), std::vector<std::int64_t>(channels), std::vector(channels, lift), fraction},
        "rescale");
}

std::vector<int> interleaved(const std::vector<int>& matrix, int rows, int blockWidth)
{
    const int columns = static_cast<int>(matrix.size()) / rows;
    const int half = blockWidth / 2;
    const int banded = rows - rows % 4;
    std::vector<int> result;
    for (int band = 0; band < banded; band += 4) {
        const auto take = [&](int row, int column) { result.push_back(matrix[(band + row) * columns + column]); };
        int block = 0;
        for (; block + blockWidth <= columns; block += blockWidth)
            for (int column = block; column < block + half; ++column)
                for (const int row : {0, 2}) {
                    take(row, column);
                    take(row + 1, column);
                    take(row, column + half);
                    take(row + 1, column + half);
                }
        for (int column = block; column < columns; ++column)
            for (int row = 0; row < 4; ++row)
                take(row, column);
    }
    result.insert(result.end(), matrix.begin() + std::ptrdiff_t{banded} * columns, matrix.end());
    return result;
}

std::vector<int> narrowedBiases(std::span<const std::int64_t> biases, int shift)
{
    if (shift + 7 > widestShift)
        refuse("its bias overflows NNoM's 32 bits; give its weights or its input fewer fraction bits");
    std::vector<int> result;
    for (const std::int64_t bias : biases)
        result.push_back(static_cast<int>(bias >> shift));
    return result;
}

} // namespace binpoint::nnom
