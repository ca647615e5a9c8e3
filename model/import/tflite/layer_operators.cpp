#include "model/import/array_functions.h"
#include "model/import/tensorflow_layers.h"
#include "model/import/tflite/operator_call.h"

#include <algorithm>

namespace binpoint::tflite {
namespace {

Padding paddingOf(schema::Padding padding)
{
    if (padding != schema::Padding::SAME && padding != schema::Padding::VALID)
        refuse("the padding {} is not supported", static_cast<int>(padding));
    return padding == schema::Padding::SAME ? Padding::Same : Padding::Valid;
}

Array kernelOf(const OperatorCall& call, int rank)
{
    Array kernel = call.array(1);
    if (std::ssize(kernel.shape) != rank || kernel.values.empty())
        refuse("its weights need {} axes, but have the shape {}", rank, describe(kernel.shape));
    return kernel;
}

Weights withBias(const OperatorCall& call, Array kernel, int position = 2)
{
    return {std::move(kernel), call.has(position) ? call.array(position).values : std::vector<float>{}};
}

/// The kernel is [O, window..., C / groups].
template <class Options>
NodeId convolve(const OperatorCall& call, Array kernel, const Options& options, const std::vector<int>& strides,
                const std::vector<int>& dilations)
{
    const NodeId x = call.input();
    const Shape input = call.builder.shape(x);
    const Window window = padded(windowOf({kernel.shape.begin() + 1, kernel.shape.end() - 1}, strides, dilations),
                                 paddingOf(options.padding), input);
    const int groups = input.back() / kernel.shape.back();
    return call.activated(call.builder.conv(x, withBias(call, std::move(kernel)), window, groups), options.activation);
}

Results convolution(const OperatorCall& call)
{
    const auto options = call.options<schema::Conv>();
    return convolve(call, kernelOf(call, 4), options, {options.stride_y, options.stride_x},
                    {options.dilation_y, options.dilation_x});
}

Results depthwise(const OperatorCall& call)
{
    const auto options = call.options<schema::Depthwise>();
    return convolve(call, transposed(kernelOf(call, 4), {3, 1, 2, 0}), options, {options.stride_y, options.stride_x},
                    {options.dilation_y, options.dilation_x});
}

Results convolution3D(const OperatorCall& call)
{
    const auto options = call.options<schema::Conv3D>();
    return convolve(call, transposed(kernelOf(call, 5), {4, 0, 1, 2, 3}), options,
                    {options.stride_z, options.stride_y, options.stride_x},
                    {options.dilation_z, options.dilation_y, options.dilation_x});
}

/// The operands are the result's shape, the kernel, the input and the bias.
Results transposedConvolution(const OperatorCall& call)
{
    const auto options = call.options<schema::TransposedConv>();
    const std::vector<int> result = call.integers(0);
    if (result.size() != 4)
        refuse("its result must have 4 axes");
    const Array kernel = kernelOf(call, 4);
    const NodeId x = call.input(2);
    const Window window =
        paddedForTransposing(windowOf({kernel.shape[1], kernel.shape[2]}, {options.stride_y, options.stride_x}, {1, 1}),
                             paddingOf(options.padding), call.builder.shape(x), {result[1], result[2]});
    return call.activated(transposedConv(call.builder, x, withBias(call, kernel, 3), window), options.activation);
}

template <op::Pool::Kind Kind>
Results pool(const OperatorCall& call)
{
    const auto options = call.options<schema::Pool>();
    const NodeId x = call.input();
    const Window window =
        padded(windowOf({options.height, options.width}, {options.stride_y, options.stride_x}, {1, 1}),
               paddingOf(options.padding), call.builder.shape(x));
    const NodeId pooled = call.builder.add(op::Pool{Kind, window}, {x});
    return call.activated(pooled, options.activation);
}

Results fullyConnected(const OperatorCall& call)
{
    Builder& builder = call.builder;
    const auto options = call.options<schema::FullyConnected>();
    if (options.weights_shuffled)
        refuse("shuffled weights are not supported");
    const NodeId kernel = call.input(1);
    if (builder.rank(kernel) != 2)
        refuse("its weights need 2 axes, but have the shape {}", describe(builder.shape(kernel)));
    const NodeId x =
        options.keep_axes ? call.input() : reshapeInferring(builder, call.input(), {-1, builder.shape(kernel)[1]});
    if (builder.isConstant(kernel))
        return call.activated(builder.dense(x, withBias(call, builder.array(kernel))), options.activation);
    const NodeId product = builder.matMul(x, swapAxes(builder, kernel, 0, 1));
    return call.activated(call.has(2) ? builder.sum(product, call.input(2)) : product, options.activation);
}

Results batchMatMul(const OperatorCall& call)
{
    const auto options = call.options<schema::BatchMatMul>();
    const auto side = [&](int position, bool transpose) {
        return transpose ? swapAxes(call.builder, call.input(position), -1, -2) : call.input(position);
    };
    const NodeId a = side(0, options.transpose_a);
    return call.builder.matMul(a, side(1, options.transpose_b));
}

Results softmax(const OperatorCall& call)
{
    const float beta = call.options<schema::Softmax>().beta;
    const NodeId x = call.input();
    return call.builder.softmax(beta == 1 ? x : call.builder.product(x, call.builder.scalar(beta)), -1);
}

template <class Table>
Results resizing(const OperatorCall& call)
{
    const auto options = call.options<Table>();
    const Sampling sampling{std::is_same_v<Table, schema::ResizeNearest>, options.half_pixel_centres,
                            options.align_corners};
    return resize(call.builder, call.input(), call.integers(1), sampling);
}

} // namespace

OperatorTable layerOperators()
{
    using enum schema::Code;
    return {
        {CONV_2D, convolution},
        {CONV_3D, convolution3D},
        {DEPTHWISE_CONV_2D, depthwise},
        {TRANSPOSE_CONV, transposedConvolution},
        {AVERAGE_POOL_2D, pool<op::Pool::Kind::Average>},
        {MAX_POOL_2D, pool<op::Pool::Kind::Max>},
        {FULLY_CONNECTED, fullyConnected},
        {BATCH_MATMUL, batchMatMul},
        {SOFTMAX, softmax},
        {LOG_SOFTMAX, [](const OperatorCall& call) -> Results { return logSoftmax(call.builder, call.input(), -1); }},
        {L2_NORMALIZATION,
         [](const OperatorCall& call) -> Results { return l2Normalize(call.builder, call.input(), -1, 1e-12F); }},
        {RESIZE_BILINEAR, resizing<schema::ResizeBilinear>},
        {RESIZE_NEAREST_NEIGHBOR, resizing<schema::ResizeNearest>},
    };
}

} // namespace binpoint::tflite
