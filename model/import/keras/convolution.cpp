#include "model/import/keras/convolution.h"

#include "model/graph/shape_rules.h"
#include "model/import/array_functions.h"
#include "model/import/keras/activation.h"
#include "model/import/keras/layer_table.h"
#include "model/import/tensorflow_layers.h"

#include <algorithm>
#include <utility>

namespace binpoint::keras {
namespace {

Padding paddingOf(const Call& call)
{
    static constexpr EnumNames<Padding, 3> names{{"valid", "same", "causal"}};
    const auto padding = names.find(call.option("padding").toString("valid").toLower().toStdString());
    if (!padding)
        refuse("the padding '{}' is not supported", call.text("padding"));
    return *padding;
}

Window unpaddedWindow(const Call& call, NodeId x, const char* sizeOption)
{
    const int axes = call.builder.rank(x) - 2;
    const char* strideOption = call.option("strides").isNull() ? sizeOption : "strides";
    return windowOf(call.sizes(sizeOption, axes), call.sizes(strideOption, axes), call.sizes("dilation_rate", axes));
}

Shape kernelShape(const Window& window)
{
    Shape shape;
    for (const WindowAxis& axis : window)
        shape.push_back(axis.size);
    shape.insert(shape.end(), 2, -1);
    return shape;
}

Array withAxisFirst(const Array& array, int axis)
{
    std::vector<int> order = identityOrder(static_cast<int>(array.shape.size()));
    const auto moved = order.begin() + resolveAxis(axis, static_cast<int>(order.size()));
    std::rotate(order.begin(), moved, moved + 1);
    return transposed(array, order);
}

/// [window..., C, multiplier] in the file.
Array depthwiseKernel(Call& call, const Window& window)
{
    Array kernel = call.weight(kernelShape(window));
    kernel.shape.back() *= std::exchange(kernel.shape[window.size()], 1);
    return withAxisFirst(kernel, -1);
}

Weights withBias(Call& call, Array kernel)
{
    std::vector<float> bias = call.bias(kernel.shape[0]);
    return {std::move(kernel), std::move(bias)};
}

/// The activation sees the layer's own layout, which matters to a softmax.
Outputs finished(const Call& call, NodeId y)
{
    return activate(call, call.inOwnLayout(y));
}

Outputs convolution(Call& call)
{
    const NodeId x = call.channelsLastInput();
    const Window window = convolutionWindow(call, x);
    return finished(
        call, call.builder.conv(x, withBias(call, convolutionKernel(call, window)), window, call.integer("groups", 1)));
}

Outputs depthwise(Call& call)
{
    const NodeId x = call.channelsLastInput();
    const Window window = convolutionWindow(call, x);
    return finished(call, call.builder.conv(x, withBias(call, depthwiseKernel(call, window)), window,
                                            call.builder.shape(x).back()));
}

Outputs separable(Call& call)
{
    Builder& builder = call.builder;
    const NodeId x = call.channelsLastInput();
    const Window window = convolutionWindow(call, x);
    const NodeId filtered = builder.conv(x, {depthwiseKernel(call, window)}, window, builder.shape(x).back());
    builder.setPart(filtered, "depthwise");
    const Window point(window.size());
    return finished(call, builder.conv(filtered, withBias(call, convolutionKernel(call, point)), point));
}

Outputs transposedConvolution(Call& call)
{
    const NodeId x = call.channelsLastInput();
    const Shape input = call.builder.shape(x);
    const Padding padding = paddingOf(call);
    Window window = unpaddedWindow(call, x, "kernel_size");
    std::vector<int> extra = call.integers(call.option("output_padding"));
    if (!extra.empty())
        extra.resize(window.size(), extra.front());

    std::vector<int> lengths;
    for (std::size_t i = 0; i < window.size(); ++i) {
        const std::int64_t stride = window[i].stride;
        const std::int64_t reach = std::int64_t{window[i].size - 1} * window[i].dilation + 1;
        const bool same = padding == Padding::Same;
        const std::int64_t tail =
            extra.empty() ? (same ? stride : std::max(reach, stride)) : (same ? reach % 2 : reach) + extra[i];
        lengths.push_back(checkedLength((input[i + 1] - 1) * stride + tail));
    }
    window = paddedForTransposing(window, padding, input, lengths);
    const Array kernel = withAxisFirst(call.weight(kernelShape(window)), -2);
    return finished(call, transposedConv(call.builder, x, withBias(call, kernel), window));
}

/// A convolution with weights of its own at each position: a matrix product with that position's patch.
Outputs locallyConnected(Call& call)
{
    Builder& builder = call.builder;
    NodeId x = call.channelsLastInput();
    const Window window = padded(unpaddedWindow(call, x, "kernel_size"), Padding::Valid, builder.shape(x));
    Shape result{builder.shape(x).front()};
    std::vector<int> positionsFirst{0};
    std::vector<int> tapsAfter;
    for (const WindowAxis& slide : window) {
        const int axis = 2 * static_cast<int>(tapsAfter.size()) + 1;
        const int positions = slide.outputLength(builder.shape(x)[axis]);
        Array taps{{positions, slide.size}};
        for (int element = 0; element < checkedLength(std::int64_t{positions} * slide.size); ++element) {
            const int start = element / slide.size * slide.stride;
            taps.values.push_back(static_cast<float>(start + element % slide.size));
        }
        x = builder.gather(x, builder.constant(std::move(taps)), axis);
        result.push_back(positions);
        positionsFirst.push_back(axis);
        tapsAfter.push_back(axis + 1);
    }
    std::ranges::copy(tapsAfter, std::back_inserter(positionsFirst));
    positionsFirst.push_back(-1);

    const Array kernel = call.weight({-1, -1, -1});
    const NodeId patches =
        builder.reshape(builder.transpose(x, positionsFirst), {result[0], kernel.shape[0], 1, kernel.shape[1]});
    result.push_back(kernel.shape[2]);
    NodeId y = builder.reshape(builder.matMul(patches, builder.constant(kernel)), result);
    if (call.flag("use_bias", true))
        y = builder.sum(y, builder.constant(call.weightAs({result.begin() + 1, result.end()})));
    return activate(call, y);
}

template <op::Pool::Kind Kind>
Outputs pooling(Call& call)
{
    const NodeId x = call.channelsLastInput();
    const Window window = padded(unpaddedWindow(call, x, "pool_size"), paddingOf(call), call.builder.shape(x));
    return call.inOwnLayout(call.builder.add(op::Pool{Kind, window}, {x}));
}

template <op::Reduce::Kind Kind>
Outputs globalPooling(Call& call)
{
    Builder& builder = call.builder;
    NodeId x = call.channelsLastInput();
    std::vector<int> axes = identityOrder(builder.rank(x) - 1);
    axes.erase(axes.begin());
    std::optional<NodeId> mask = call.mask();
    // Keras 2 takes a mask of reals for weights.
    if (const std::vector<Tensor> named = call.tensors(call.option("mask")); !named.empty() && !call.layer.keras3)
        mask = named.front().node;
    if (mask && call.layer.className == "GlobalAveragePooling1D") {
        const NodeId live = expandDims(builder, *mask, -1);
        const NodeId total = builder.reduce(op::Reduce::Kind::Sum, builder.product(x, live), axes, true);
        x = builder.binary(op::Binary::Kind::Divide, total, builder.reduce(op::Reduce::Kind::Sum, live, axes, true));
    } else {
        x = builder.reduce(Kind, x, axes, true);
    }
    return call.flag("keepdims") ? call.inOwnLayout(x) : squeeze(builder, x, axes);
}

} // namespace

Window convolutionWindow(const Call& call, NodeId x)
{
    return padded(unpaddedWindow(call, x, "kernel_size"), paddingOf(call), call.builder.shape(x));
}

Array convolutionKernel(Call& call, const Window& window)
{
    return withAxisFirst(call.weight(kernelShape(window)), -1);
}

LayerRules convolutionLayers()
{
    return {
        {{"Conv1D", "Conv2D", "Conv3D"}, convolution, Mask::Own, kernelsAndBias<1>},
        {{"Conv1DTranspose", "Conv2DTranspose", "Conv3DTranspose"},
         transposedConvolution,
         Mask::Own,
         kernelsAndBias<1>},
        {{"DepthwiseConv1D", "DepthwiseConv2D"}, depthwise, Mask::Own, kernelsAndBias<1>},
        {{"SeparableConv1D", "SeparableConv2D"}, separable, Mask::Own, kernelsAndBias<2>},
        {{"LocallyConnected1D", "LocallyConnected2D"}, locallyConnected, Mask::Own, kernelsAndBias<1>},
        {{"AveragePooling1D", "AveragePooling2D", "AveragePooling3D"}, pooling<op::Pool::Kind::Average>},
        {{"MaxPooling1D", "MaxPooling2D", "MaxPooling3D"}, pooling<op::Pool::Kind::Max>},
        {{"GlobalAveragePooling1D", "GlobalAveragePooling2D", "GlobalAveragePooling3D"},
         globalPooling<op::Reduce::Kind::Mean>},
        {{"GlobalMaxPooling1D", "GlobalMaxPooling2D", "GlobalMaxPooling3D"}, globalPooling<op::Reduce::Kind::Max>},
    };
}

} // namespace binpoint::keras
