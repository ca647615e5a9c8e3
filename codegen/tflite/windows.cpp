#include "codegen/tflite/translation.h"
#include "model/data/number_type.h"
#include "model/import/tensorflow_layers.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace binpoint::tflite {
namespace {

/// A node's input and window in two spatial axes. One axis becomes a picture with a height of 1.
struct Picture {
    Value input;
    Shape result;
    WindowAxis y;
    WindowAxis x;
};

Picture pictureOf(const Site& site, const Window& window)
{
    if (window.size() > 2)
        refuse("TFLite Micro has no convolution or pooling in 3 dimensions");
    Shape input = site.operandShape();
    Shape result = site.node().shape;
    if (window.size() == 1)
        for (Shape* shape : {&input, &result})
            shape->insert(shape->begin() + 1, 1);
    return {site.writer.reshaped(site.operands[0], input), result, window.size() == 1 ? WindowAxis{} : window.front(),
            window.back()};
}

/// Nothing if the window's padding is neither of TFLite's two kinds.
std::optional<schema::Padding> builtInPadding(const Picture& picture)
{
    const Window window{picture.y, picture.x};
    for (const Padding kind : {Padding::Valid, Padding::Same}) {
        const Window plain = windowOf({picture.y.size, picture.x.size}, {picture.y.stride, picture.x.stride},
                                      {picture.y.dilation, picture.x.dilation});
        const Window built = binpoint::padded(plain, kind, picture.input.shape);
        // Padding behind the last window does not matter.
        const auto agrees = [&](int axis) {
            const int length = picture.input.shape[axis + 1];
            const std::int64_t reach = std::int64_t{built[axis].size - 1} * built[axis].dilation + 1;
            return built[axis].padBefore == window[axis].padBefore && (kind == Padding::Same || reach <= length) &&
                   built[axis].outputLength(length) == picture.result[axis + 1];
        };
        if (agrees(0) && agrees(1))
            return kind == Padding::Same ? schema::Padding::SAME : schema::Padding::VALID;
    }
    return std::nullopt;
}

/// Pads the input first where the operator cannot.
schema::Padding arrangePadding(Writer& writer, Picture& picture, float value)
{
    if (const std::optional<schema::Padding> padding = builtInPadding(picture))
        return *padding;
    picture.input = padded(
        writer, picture.input,
        {{0, picture.y.padBefore, picture.x.padBefore, 0}, {0, picture.y.padAfter, picture.x.padAfter, 0}, value});
    return schema::Padding::VALID;
}

/// The node's kernel, seen through the view, and its bias. The axis is where the view has the output channels.
std::pair<Value, Value> weightsOf(const Site& site, const StridedView& view, int channelAxis)
{
    Writer& writer = site.writer;
    const Weights& reals = *site.node().weights();
    const Shape channels{static_cast<int>(reals.bias.size())};
    if (site.program.isFloat()) {
        Array kernel{view.shape};
        for (const int element : view.elements())
            kernel.values.push_back(reals.kernel.values[element]);
        return {writer.constant(kernel, {}), writer.constant({channels, reals.bias}, {})};
    }
    const auto& integers = std::get<IntegerWeights>(site.program.arithmetic[site.id].rule);
    std::string kernel;
    for (const int element : view.elements())
        kernel.push_back(static_cast<char>(integers.kernel[element]));
    if (!std::ranges::all_of(integers.bias, [](std::int64_t bias) { return std::in_range<std::int32_t>(bias); }))
        refuse("its bias does not fit TFLite's 32 bits. Give its weights a coarser format");
    std::vector<int> fractions = integers.fractions;
    if (std::ranges::count(fractions, fractions.front()) == std::ssize(fractions))
        fractions.resize(1);
    const Value kernelValue = writer.scaledIntegers(view.shape, schema::Type::INT8, kernel, fractions, channelAxis);
    for (int& fraction : fractions)
        fraction += site.operands[0].format->fraction;
    const std::vector<std::int32_t> bias(integers.bias.begin(), integers.bias.end());
    return {kernelValue, writer.scaledIntegers(channels, schema::Type::INT32, littleEndianBytes(bias), fractions, 0)};
}

/// TFLite computes the whole result, which is then cropped.
Value transposedConvolution(const Site& site, const Picture& picture, StridedView kernel, int groups)
{
    op::Slice crop{{0, 0, 0, 0}, {1, 1, 1, 1}, picture.result};
    Shape whole = picture.result;
    for (const auto& [axis, window] : {std::pair{1, picture.y}, std::pair{2, picture.x}}) {
        crop.starts[axis] = window.size - 1 - window.padBefore;
        const int covered = (picture.input.shape[axis] - 1) * window.spread + window.size;
        whole[axis] = std::max(covered, crop.starts[axis] + picture.result[axis]);
        if (groups > 1 || window.dilation > 1 || window.stride > 1 || crop.starts[axis] < 0 ||
            whole[axis] >= covered + window.spread)
            refuse(
                "TFLite's transposed convolution has no groups, no dilation, and no output padding beyond its stride");
        kernel.offset += (window.size - 1) * kernel.strides[axis];
        kernel.strides[axis] *= -1;
    }
    Writer& writer = site.writer;
    const auto [weights, bias] = weightsOf(site, kernel, 0);
    const schema::TransposedConvT options{
        .padding = schema::Padding::VALID, .stride_x = picture.x.spread, .stride_y = picture.y.spread};
    const Value result =
        writer.add(schema::Code::TRANSPOSE_CONV, {writer.integers(whole), weights, picture.input, bias}, whole,
                   site.format, options);
    return site.clamped(sliced(writer, result, crop), schema::Activation::NONE);
}

template <class Plain>
Plain convolutionOptions(const Site& site, Picture& picture)
{
    return {.padding = arrangePadding(site.writer, picture, 0),
            .stride_x = picture.x.stride,
            .stride_y = picture.y.stride,
            .activation = site.fusedActivation(),
            .dilation_x = picture.x.dilation,
            .dilation_y = picture.y.dilation};
}

} // namespace

Value translate(const Site& site, const op::Conv& conv)
{
    Picture picture = pictureOf(site, conv.window);
    const int inputs = picture.input.shape.back();
    const Shape kernel{picture.result.back(), picture.y.size, picture.x.size, inputs / conv.groups};
    if (picture.y.spread > 1 || picture.x.spread > 1)
        return transposedConvolution(site, picture, plainView(kernel), conv.groups);

    const bool isDepthwise = conv.groups > 1 && conv.groups == inputs;
    Options options;
    if (isDepthwise) {
        auto depthwise = convolutionOptions<schema::DepthwiseT>(site, picture);
        depthwise.multiplier = kernel[0] / inputs;
        options = depthwise;
    } else {
        options = convolutionOptions<schema::ConvT>(site, picture);
    }
    const auto [weights, bias] =
        isDepthwise ? weightsOf(site, transposedView(kernel, {3, 1, 2, 0}), 3) : weightsOf(site, plainView(kernel), 0);
    const Value result =
        site.writer.add(isDepthwise ? schema::Code::DEPTHWISE_CONV_2D : schema::Code::CONV_2D,
                        {picture.input, weights, bias}, picture.result, site.format, std::move(options));
    return site.clamped(result, site.fusedActivation());
}

Value translate(const Site& site, const op::Dense& dense)
{
    const Shape& kernel = dense.weights->kernel.shape;
    const int rows = site.node().size() / kernel[0];
    const Value x = site.writer.reshaped(site.operands[0], {rows, kernel[1]});
    const auto [weights, bias] = weightsOf(site, plainView(kernel), 0);
    const schema::FullyConnectedT options{.activation = site.fusedActivation()};
    return site.clamped(
        site.writer.add(schema::Code::FULLY_CONNECTED, {x, weights, bias}, {rows, kernel[0]}, site.format, options),
        options.activation);
}

Value translate(const Site& site, const op::Pool& pool)
{
    Picture picture = pictureOf(site, pool.window);
    const bool isMax = pool.kind == op::Pool::Kind::Max;
    if (picture.y.dilation > 1 || picture.x.dilation > 1)
        refuse("TFLite has no dilated pooling");
    if (!isMax && !builtInPadding(picture))
        refuse("TFLite's average pooling has only 'valid' and 'same' padding");
    const schema::PoolT options{.padding = arrangePadding(site.writer, picture, std::numeric_limits<float>::lowest()),
                                .stride_x = picture.x.stride,
                                .stride_y = picture.y.stride,
                                .width = picture.x.size,
                                .height = picture.y.size};
    return site.writer.add(isMax ? schema::Code::MAX_POOL_2D : schema::Code::AVERAGE_POOL_2D, {picture.input},
                           picture.result, picture.input.format, options);
}

Value translate(const Site& site, const op::Interpolate& interpolate)
{
    Writer& writer = site.writer;
    const AxisSplit split = splitAt(site.operandShape(), {interpolate.axis});
    const int length = static_cast<int>(interpolate.positions.size());
    const auto close = [](float a, float b) { return std::abs(a - b) < 1e-4F; };
    for (const Sampling sampling :
         {Sampling{false, true, false}, Sampling{false, false, true}, Sampling{false, false, false}}) {
        if (!std::ranges::equal(interpolate.positions, samplePositions(split.length, length, sampling), close))
            continue;
        const Value x = writer.reshaped(site.operands[0], {split.outer, 1, split.length, split.inner});
        const schema::ResizeBilinearT options{.align_corners = sampling.alignCorners,
                                              .half_pixel_centres = sampling.halfPixelCentres};
        return writer.add(schema::Code::RESIZE_BILINEAR, {x, writer.integers({1, length})},
                          {split.outer, 1, length, split.inner}, x.format, options);
    }
    refuse("TFLite cannot resize with these sampling positions");
}

} // namespace binpoint::tflite
