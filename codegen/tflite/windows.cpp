#include "codegen/interchange/layouts.h"
#include "codegen/tflite/translation.h"
#include "model/import/tensorflow_layers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

namespace binpoint::tflite {
namespace {

/// CMSIS-NN holds a picture's lengths in 16 bits, and in a depthwise convolution its positions too, with a sign.
constexpr int longestSide = 65535;
constexpr int longestDepthwiseSide = 32767;

/// An input and a window in two spatial axes.
struct Picture {
    Value input;
    Shape result;
    WindowAxis y;
    WindowAxis x;
};

/// With one spatial axis, the batch becomes the picture's height.
Picture pictureOf(const Site& site, const Window& window)
{
    if (window.size() > 2)
        refuse("TFLite Micro has no convolution or pooling in 3 dimensions");
    const Shape batch(2 - window.size(), 1);
    return {site.writer.reshaped(site.operands[0], concatenated({batch, site.operandShape()})),
            concatenated({batch, site.shape()}), window.size() == 1 ? WindowAxis{} : window.front(), window.back()};
}

/// Nothing if the window's padding is neither of TFLite's two kinds.
std::optional<schema::Padding> builtInPadding(const Window& window, const Shape& input)
{
    const Window plain = windowOf(perAxis(window, &WindowAxis::size), perAxis(window, &WindowAxis::stride),
                                  perAxis(window, &WindowAxis::dilation));
    for (const Padding kind : {Padding::Valid, Padding::Same}) {
        const Window built = binpoint::padded(plain, kind, input);
        // Padding behind the last window does not matter.
        const auto agrees = [&](int axis) {
            const int length = input[axis + 1];
            const std::int64_t reach = std::int64_t{built[axis].size - 1} * built[axis].dilation + 1;
            return built[axis].padBefore == window[axis].padBefore && (kind == Padding::Same || reach <= length) &&
                   built[axis].outputLength(length) == window[axis].outputLength(length);
        };
        if (std::ranges::all_of(identityOrder(static_cast<int>(window.size())), agrees))
            return kind == Padding::Same ? schema::Padding::SAME : schema::Padding::VALID;
    }
    return std::nullopt;
}

/// Any other window has had its input padded.
schema::Padding paddingOf(const Picture& picture)
{
    const std::optional<schema::Padding> padding = builtInPadding({picture.y, picture.x}, picture.input.shape);
    if (!padding)
        refuse("TFLite's average pooling has only 'valid' and 'same' padding");
    return *padding;
}

using PictureWork = std::function<Value(const Value& input, const Shape& result)>;

/// The work on parts of at most so many elements along an axis that the window does not span.
Value inParts(Writer& writer, const Value& input, Shape result, int axis, int most, const PictureWork& work)
{
    std::vector<Value> results;
    for (op::Slice part{{0, 0, 0, 0}, {1, 1, 1, 1}, input.shape}; part.starts[axis] < input.shape[axis];
         part.starts[axis] += most) {
        result[axis] = part.shape[axis] = std::min(most, input.shape[axis] - part.starts[axis]);
        results.push_back(work(sliced(writer, input, part), result));
    }
    return joined(writer, std::move(results), axis);
}

/// Gives int8 kernels one sample at a time, since the Arduino library's pools and depthwise convolutions take no more,
/// and no side that is too long.
Value withinLimits(Writer& writer, const Picture& picture, int longest, const PictureWork& work)
{
    if (!picture.input.format)
        return work(picture.input, picture.result);
    const PictureWork checked = [&](const Value& input, const Shape& result) {
        if (std::max(std::ranges::max(input.shape), std::ranges::max(result)) > longest)
            refuse("TFLite Micro's CMSIS-NN kernel takes at most {} elements along an axis, and this is {} to {}. "
                   "Export the model in float, or as C",
                   longest, describe(input.shape), describe(result));
        return work(input, result);
    };
    return inParts(writer, picture.input, picture.result, 0, 1, [&](const Value& input, const Shape& result) {
        return picture.y == WindowAxis{} ? inParts(writer, input, result, 1, longest, checked) : checked(input, result);
    });
}

void requireSumsFit(const interchange::Tensor& kernel, const interchange::Tensor& bias, int inputFraction,
                    int resultFraction)
{
    if (!kernel.grid || !bias.grid)
        return;
    const std::size_t depth = kernel.values.size() / bias.values.size();
    for (int channel = 0; channel < std::ssize(bias.values); ++channel) {
        const int fraction = kernel.grid->fractionAt(channel);
        if (bias.grid->fractionAt(channel) != inputFraction + fraction)
            refuse("its bias does not fit TFLite's 32 bits. Give its weights a coarser format");
        double largest = std::ldexp(std::abs(bias.values[channel]), inputFraction + fraction);
        for (std::size_t i = 0; i < depth; ++i)
            largest += 255 * std::ldexp(std::abs(kernel.values[channel * depth + i]), fraction);
        if (largest > 0)
            requireShiftWithin(resultFraction - inputFraction - fraction, shiftRoom(std::llround(largest)));
    }
}

/// The kernel, seen through the view, and the bias. The axis is where the view has the output channels.
std::array<Value, 2> weightsOf(const Site& site, const StridedView& view, int channelAxis)
{
    Writer& writer = site.writer;
    const interchange::Tensor& bias = site.tensor(2);
    interchange::Tensor kernel{{}, view.shape, interchange::picked(site.tensor(1).values, view), site.tensor(1).grid};
    const Format input = site.operands[0].format;
    if (!kernel.grid || !input || !site.format)
        return {writer.constant({kernel.shape, {kernel.values.begin(), kernel.values.end()}}, {}),
                writer.constant({bias.shape, {bias.values.begin(), bias.values.end()}}, {})};
    requireSumsFit(site.tensor(1), bias, input->fraction, site.format->fraction);
    kernel.grid->axis = channelAxis;
    std::vector<int> sums = kernel.grid->fractions;
    for (int& fraction : sums)
        fraction += input->fraction;
    return {writer.scaledIntegers(kernel.shape, schema::Type::INT8, kernel.integerBytes(8), kernel.grid->fractions,
                                  channelAxis),
            writer.scaledIntegers(bias.shape, schema::Type::INT32, bias.integerBytes(32), sums, 0)};
}

Value transposedConvolution(const Site& site, const Picture& picture, StridedView kernel)
{
    for (const int axis : {1, 2}) { // the graph keeps it flipped
        kernel.offset += (kernel.shape[axis] - 1) * kernel.strides[axis];
        kernel.strides[axis] *= -1;
    }
    Writer& writer = site.writer;
    const std::array<Value, 2> weights = weightsOf(site, kernel, 0);
    const schema::TransposedConvT options{
        .padding = schema::Padding::VALID, .stride_x = picture.x.spread, .stride_y = picture.y.spread};
    const Value whole = withinLimits(writer, picture, longestSide, [&](const Value& input, const Shape& result) {
        return writer.add(schema::Code::TRANSPOSE_CONV, {writer.integers(result), weights[0], input, weights[1]},
                          result, site.format, options);
    });
    return site.clamped(whole, schema::Activation::NONE);
}

/// On Helium, CMSIS-NN fails on a single row that goes on behind the last window.
void dropUnreadColumns(Writer& writer, Picture& picture)
{
    Shape read = picture.input.shape;
    read[2] = (picture.result[2] - 1) * picture.x.stride + (picture.x.size - 1) * picture.x.dilation + 1;
    if (picture.input.format && read[1] == 1 && picture.x.size > 1 && read[2] < picture.input.shape[2])
        picture.input = sliced(writer, picture.input, {{0, 0, 0, 0}, {1, 1, 1, 1}, read});
}

template <class Plain>
Plain convolutionOptions(const Site& site, const Picture& picture)
{
    return {.padding = paddingOf(picture),
            .stride_x = picture.x.stride,
            .stride_y = picture.y.stride,
            .activation = site.fusedActivation(),
            .dilation_x = picture.x.dilation,
            .dilation_y = picture.y.dilation};
}

Value pooled(Writer& writer, const Picture& picture, schema::Code code)
{
    const schema::PoolT options{.padding = paddingOf(picture),
                                .stride_x = picture.x.stride,
                                .stride_y = picture.y.stride,
                                .width = picture.x.size,
                                .height = picture.y.size};
    return withinLimits(writer, picture, std::numeric_limits<int>::max() / 2,
                        [&](const Value& input, const Shape& result) {
                            return writer.add(code, {input}, result, input.format, options);
                        });
}

} // namespace

bool hasBuiltInPadding(const Window& window, const Shape& input)
{
    return builtInPadding(window, input).has_value();
}

Value translate(const Site& site, const op::Conv& conv)
{
    Picture picture = pictureOf(site, conv.window);
    const int inputs = picture.input.shape.back();
    const Shape kernel{picture.result.back(), picture.y.size, picture.x.size, inputs / conv.groups};
    if (isTransposed(conv.window))
        return transposedConvolution(site, picture, plainView(kernel));

    const bool isDepthwise = conv.groups > 1 && conv.groups == inputs;
    Options options;
    if (isDepthwise) {
        auto depthwise = convolutionOptions<schema::DepthwiseT>(site, picture);
        depthwise.multiplier = kernel[0] / inputs;
        options = depthwise;
    } else {
        dropUnreadColumns(site.writer, picture);
        options = convolutionOptions<schema::ConvT>(site, picture);
    }
    const std::array<Value, 2> weights =
        isDepthwise ? weightsOf(site, transposedView(kernel, {3, 1, 2, 0}), 3) : weightsOf(site, plainView(kernel), 0);
    const Value whole =
        withinLimits(site.writer, picture, isDepthwise ? longestDepthwiseSide : longestSide,
                     [&](const Value& input, const Shape& result) {
                         return site.writer.add(isDepthwise ? schema::Code::DEPTHWISE_CONV_2D : schema::Code::CONV_2D,
                                                {input, weights[0], weights[1]}, result, site.format, options);
                     });
    return site.clamped(whole, site.fusedActivation());
}

/// Weights with a scale for each channel make it a convolution of 1x1. Without a word, the Arduino library's
/// FULLY_CONNECTED would take the first scale for all.
Value translate(const Site& site, const op::Dense&)
{
    Writer& writer = site.writer;
    const interchange::Tensor& kernel = site.tensor(1);
    const int rows = site.shape()[0];
    const int outputs = kernel.shape[0];
    const int inputs = kernel.shape[1];
    const schema::Activation activation = site.fusedActivation();
    if (kernel.grid && kernel.grid->fractions.size() > 1) {
        const auto [weights, bias] = weightsOf(site, plainView({outputs, 1, 1, inputs}), 0);
        const schema::ConvT options{
            .padding = schema::Padding::VALID, .stride_x = 1, .stride_y = 1, .activation = activation};
        const Value x = writer.reshaped(site.operands[0], {1, 1, rows, inputs});
        return site.clamped(
            writer.add(schema::Code::CONV_2D, {x, weights, bias}, {1, 1, rows, outputs}, site.format, options),
            activation);
    }
    const auto [weights, bias] = weightsOf(site, plainView(kernel.shape), 0);
    return site.clamped(writer.add(schema::Code::FULLY_CONNECTED, {site.operand(), weights, bias}, site.shape(),
                                   site.format, schema::FullyConnectedT{.activation = activation}),
                        activation);
}

Value translate(const Site& site, const op::Pool& pool)
{
    const Picture picture = pictureOf(site, pool.window);
    if (picture.y.dilation > 1 || picture.x.dilation > 1)
        refuse("TFLite has no dilated pooling");
    return pooled(site.writer, picture,
                  pool.kind == op::Pool::Kind::Max ? schema::Code::MAX_POOL_2D : schema::Code::AVERAGE_POOL_2D);
}

Value averaged(Writer& writer, const Value& x)
{
    const Value rows = writer.reshaped(x, concatenated({{1}, x.shape}));
    return pooled(writer, {rows, {1, x.shape[0], 1, x.shape[2]}, {}, {.size = x.shape[1]}},
                  schema::Code::AVERAGE_POOL_2D);
}

} // namespace binpoint::tflite
