#include "model/compose/layers.h"
#include "model/compose/spectra.h"
#include "model/import/array_functions.h"
#include "model/import/keras/layer_table.h"

#include <cmath>
#include <numbers>

namespace binpoint::keras {
namespace {

Outputs melSpectrogram(Call& call)
{
    Builder& builder = call.builder;
    const NodeId first = builder.nextId();
    const int length = call.integer("fft_length");
    const int size = call.integer("sequence_length", length);
    const float exponent = call.number("mag_exp", 2);
    if ((exponent != 1 && exponent != 2) || builder.rank(call.x()) != 2)
        refuse("it is supported for a batch of clips, with a mag_exp of 1 or 2");
    const QJsonValue window = call.option("window");
    op::Spectrum spectrum{.hop = call.integer("sequence_stride"),
                          .padBefore = length / 2,
                          .padAfter = length / 2,
                          .border = op::Spectrum::Border::Reflect,
                          .window = window.isNull()
                                        ? namedWindow("boxcar", length, true)
                                        : centredIn(tensorFlowWindow(window.toString().toStdString(), size), length),
                          .length = length,
                          .kind = exponent == 1 ? op::Spectrum::Kind::Magnitude : op::Spectrum::Kind::Power,
                          .sampleRate = call.integer("sampling_rate")};
    const float highest = static_cast<float>(spectrum.sampleRate) / 2;
    spectrum.bands = melWeights({.count = call.integer("num_mel_bins"),
                                 .low = call.number("min_freq", 20),
                                 .high = call.number("max_freq", std::floor(highest)),
                                 .binWidth = double{highest} / (spectrum.bins() - 1),
                                 .firstBin = 1},
                                spectrum.bins());
    const bool inDecibels = call.flag("power_to_db", true);
    const auto [floor, reference, range] =
        std::array{call.number("min_power", 1e-10F), call.number("ref_power", 1), call.number("top_db", 80)};
    if (inDecibels)
        takeDecibels(spectrum, floor, reference);
    NodeId y = builder.add(spectrum, {call.x()});
    if (inDecibels)
        y = withinRangeOfPeak(builder, builder.setPart(y, "spectrum"), range);
    y = builder.transpose(y, {0, 2, 1});
    markFrontEnd(builder, first);
    return y;
}

/// Whether the kernel, [frame, 1, bins], is a window times the cosines, or the negated sines. Training may change it.
bool isTransform(const Array& kernel, const std::vector<float>& window, bool isImaginary)
{
    constexpr double tolerance = 2e-3; // Keras computes the angles in float32
    const int bins = kernel.shape[2];
    const double largest = std::max(std::ranges::max(window), -std::ranges::min(window));
    for (int i = 0; i < std::ssize(kernel.values); ++i) {
        const int time = i / bins;
        const double angle = -std::numbers::pi * time * (i % bins) / (bins - 1);
        if (!(std::abs(kernel.values[i] - window[time] * (isImaginary ? std::sin(angle) : std::cos(angle))) <=
              tolerance * largest))
            return false;
    }
    return true;
}

/// The real and the imaginary part as the layer has kernels for them, each [rows, frames, bins].
std::vector<NodeId> partsOf(Call& call, NodeId rows, int count)
{
    Builder& builder = call.builder;
    WindowAxis axis{call.integer("frame_length")};
    axis.stride = call.integer("frame_step", axis.size / 2);
    if (axis.stride < 1)
        refuse("its frames must lie at least a sample apart");
    if (call.text("padding") == "same")
        padSame(axis, builder.shape(rows)[1]);
    std::vector<Array> kernels{call.weight({axis.size, 1, -1})};
    if (count == 2)
        kernels.push_back(call.weight(kernels[0].shape));
    const int bins = kernels[0].shape[2];
    op::Spectrum spectrum{
        .hop = axis.stride, .padBefore = axis.padBefore, .padAfter = axis.padAfter, .length = 2 * (bins - 1)};
    for (std::ptrdiff_t time = 0; time < axis.size; ++time)
        spectrum.window.push_back(kernels[0].values[time * bins]);
    std::vector<NodeId> parts;
    if (count == 2 && axis.size <= spectrum.length && isTransform(kernels[0], spectrum.window, false) &&
        isTransform(kernels[1], spectrum.window, true))
        return unstack(builder, builder.add(spectrum, {rows}), -1);
    for (const Array& kernel : kernels)
        parts.push_back(builder.conv(expandDims(builder, rows, -1), {transposed(kernel, {2, 0, 1})}, {axis}));
    return parts;
}

NodeId inMode(Builder& builder, const std::string& mode, const std::vector<NodeId>& parts)
{
    constexpr float epsilon = 1e-7F;
    if (parts.size() == 1 || mode == "stft")
        return builder.concat(parts, -1);
    const NodeId power = builder.sum(builder.product(parts[0], parts[0]), builder.product(parts[1], parts[1]));
    if (mode == "psd") {
        std::vector<float> counts(builder.shape(power).back(), 2);
        counts.front() = counts.back() = 1;
        return builder.product(power, builder.constant({{static_cast<int>(counts.size())}, counts}));
    }
    if (mode != "magnitude" && mode != "log")
        refuse("the mode '{}' is not supported", mode);
    const NodeId magnitude = builder.unary(builder.clamp(power, epsilon), {Curve::Kind::Sqrt});
    return mode == "log" ? builder.unary(magnitude, {Curve::Kind::Log}) : magnitude;
}

WeightCount transformKernels(const QJsonObject& config)
{
    return {config["mode"] == "real" || config["mode"] == "imag" ? 1 : 2};
}

Outputs shortTimeSpectrogram(Call& call)
{
    Builder& builder = call.builder;
    call.ignore({"fft_length", "window", "periodic", "scaling"}); // the kernels hold them
    const NodeId first = builder.nextId();
    if (builder.rank(call.x()) != 3)
        refuse("it takes a batch of clips with channels");
    const NodeId x = call.channelsFirst() ? call.x() : builder.transpose(call.x(), {0, 2, 1});
    const Shape in = builder.shape(x);
    NodeId y =
        inMode(builder, call.text("mode"),
               partsOf(call, builder.reshape(x, {in[0] * in[1], in[2]}), transformKernels(call.layer.config).learnt));
    const Shape out = builder.shape(y);
    y = builder.reshape(y, {in[0], in[1], out[1], out[2]});
    if (call.flag("expand_dims"))
        y = call.channelsFirst() ? y : builder.transpose(y, {0, 2, 3, 1});
    else if (call.channelsFirst())
        y = builder.reshape(builder.transpose(y, {0, 1, 3, 2}), {in[0], in[1] * out[2], out[1]});
    else
        y = builder.reshape(builder.transpose(y, {0, 2, 1, 3}), {in[0], out[1], in[1] * out[2]});
    markFrontEnd(builder, first);
    return y;
}

} // namespace

LayerRules spectrogramLayers()
{
    return {{{"MelSpectrogram"}, melSpectrogram},
            {{"STFTSpectrogram"}, shortTimeSpectrogram, Mask::Own, transformKernels}};
}

} // namespace binpoint::keras
