#include "model/import/onnx/operators.h"

#include <algorithm>
#include <cmath>

/// Resizing, one axis at a time.
namespace binpoint::onnx_import {
namespace {

struct AxisResize {
    int axis = 0;
    int from = 1;
    int to = 1;
    double scale = 1;
    double span = 1;      ///< the length whose ends align_corners puts on those of the input
    double cropStart = 0; ///< as shares of the axis
    double cropEnd = 1;
};

/// The node's attributes. Which of them matter depends on the others.
struct Sampling {
    std::string mode;
    std::string coordinates;
    std::string rounding;
    std::string aspectPolicy;
    bool antialias = false;
    bool excludesOutside = false;
    double cubicCoefficient = 0;
    float filling = 0;

    bool crops() const { return coordinates == "tf_crop_and_resize"; }
};

Sampling samplingOf(const FileNode& node)
{
    return {node.choice("mode", {"nearest", "linear", "bilinear", "cubic"}),
            node.choice("coordinate_transformation_mode",
                        {"half_pixel", "pytorch_half_pixel", "half_pixel_symmetric", "asymmetric", "align_corners",
                         "tf_half_pixel_for_nn", "tf_crop_and_resize"}),
            node.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}),
            node.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"}),
            node.integer("antialias", 0) != 0,
            node.integer("exclude_outside", 0) != 0,
            node.real("cubic_coeff_a", -0.75F),
            node.real("extrapolation_value", 0.0F)};
}

/// Where in the input an element of the result lies.
double sourcePosition(const std::string& mode, const AxisResize& resize, int index)
{
    const double last = resize.from - 1;
    const double share = resize.to > 1 ? index / (resize.span - 1) : 0;
    const double halfPixel = (index + 0.5) / resize.scale - 0.5;
    if (mode == "half_pixel")
        return halfPixel;
    if (mode == "pytorch_half_pixel")
        return resize.to > 1 ? halfPixel : 0;
    if (mode == "half_pixel_symmetric")
        return halfPixel + (resize.from - resize.to / resize.scale) / 2;
    if (mode == "asymmetric")
        return index / resize.scale;
    if (mode == "align_corners")
        return share * last;
    if (mode == "tf_half_pixel_for_nn")
        return halfPixel + 0.5;
    return (resize.cropStart + (resize.cropEnd - resize.cropStart) * (resize.to > 1 ? share : 0.5)) * last;
}

int nearest(const Sampling& sampling, const AxisResize& resize, double position)
{
    constexpr double slack = 1e-6; // so that a position that is whole but for rounding counts as whole
    const std::string& mode = sampling.rounding;
    const double offset = mode.starts_with("round") ? 0.5 : 0;
    const bool tiesGoUp = mode == "floor" || mode == "round_prefer_ceil";
    const double index = tiesGoUp ? std::floor(position + offset + slack) : std::ceil(position - offset - slack);
    return std::clamp(toInt(index), 0, resize.from - 1);
}

double tapWeight(double distance, bool isCubic, double a)
{
    const double d = std::abs(distance);
    if (!isCubic)
        return std::max(1 - d, 0.0);
    if (d <= 1)
        return ((a + 2) * d - (a + 3)) * d * d + 1;
    return d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

/// What each input element adds to the result's element at this position.
std::vector<float> tapsAt(const Sampling& sampling, const AxisResize& resize, double position)
{
    std::vector<float> taps(resize.from);
    if (sampling.mode == "nearest") {
        taps[nearest(sampling, resize, position)] = 1;
        return taps;
    }
    const double stretch = sampling.antialias ? std::min(resize.scale, 1.0) : 1;
    double total = 0;
    for (int i = toInt(position - 2 / stretch) - 1; i <= position + 2 / stretch; ++i) {
        const int inside = std::clamp(i, 0, resize.from - 1);
        const double weight =
            sampling.excludesOutside && i != inside
                ? 0
                : tapWeight((i - position) * stretch, sampling.mode == "cubic", sampling.cubicCoefficient);
        taps[inside] += static_cast<float>(weight);
        total += weight;
    }
    std::ranges::for_each(taps, [&](float& tap) { tap = static_cast<float>(tap / total); });
    return taps;
}

/// Filters with more than two taps, and the filling outside a crop, become a dense layer along the axis.
NodeId filtered(Call& call, NodeId x, const Sampling& sampling, const AxisResize& resize,
                const std::vector<double>& positions)
{
    Weights weights{{checkedShape({resize.to, resize.from})}};
    for (const double position : positions) {
        const bool isOutside = sampling.crops() && !(position >= 0 && position <= resize.from - 1);
        const std::vector<float> taps =
            isOutside ? std::vector<float>(resize.from) : tapsAt(sampling, resize, position);
        weights.kernel.values.insert(weights.kernel.values.end(), taps.begin(), taps.end());
        weights.bias.push_back(isOutside ? sampling.filling : 0);
    }
    return alongLastAxis(call.builder, x, resize.axis,
                         [&](NodeId moved) { return call.builder.dense(moved, weights); });
}

NodeId resizedAxis(Call& call, NodeId x, Sampling sampling, const AxisResize& resize)
{
    if (call.opset() < 11 && !call.node.has("coordinate_transformation_mode"))
        sampling.coordinates = "asymmetric";
    if (call.opset() < 11 && !call.node.has("nearest_mode"))
        sampling.rounding = resize.scale < 1 ? "ceil" : "floor";
    if (sampling.coordinates == "align_corners" && std::abs(resize.span - resize.to) > 1e-4)
        call.conversion.notice(
            fmt::format("Resize with align_corners puts the corners on a length of {:.6g}, as ONNX's "
                        "reference does, but onnxruntime puts them on {}; export it with sizes "
                        "instead of scales",
                        resize.span, resize.to),
            Problem::Severity::Warning);
    else if (resize.to == resize.from && !sampling.crops())
        call.conversion.notice(
            fmt::format("a scale of {:.6g} leaves an axis its {} elements; they are resampled, as in "
                        "ONNX's reference, where onnxruntime may copy them",
                        resize.scale, resize.to),
            Problem::Severity::Warning);
    std::vector<double> positions;
    for (int i = 0; i < resize.to; ++i)
        positions.push_back(sourcePosition(sampling.coordinates, resize, i));
    if (sampling.crops() || sampling.mode == "cubic" || (sampling.antialias && resize.scale < 1))
        return filtered(call, x, sampling, resize, positions);
    if (sampling.mode == "nearest") {
        std::vector<int> indices;
        for (const double position : positions)
            indices.push_back(nearest(sampling, resize, position));
        return call.builder.gather(x, indices, resize.axis);
    }
    op::Interpolate interpolate{resize.axis};
    for (const double position : positions)
        interpolate.positions.push_back(static_cast<float>(std::clamp(position, 0.0, resize.from - 1.0)));
    return call.builder.add(interpolate, {x});
}

void keepAspectRatio(const std::string& policy, std::vector<AxisResize>& resizes)
{
    if (policy == "stretch" || resizes.empty())
        return;
    const auto [smallest, largest] = std::ranges::minmax(resizes, {}, &AxisResize::scale);
    for (AxisResize& resize : resizes) {
        resize.scale = policy == "not_larger" ? smallest.scale : largest.scale;
        resize.span = resize.scale * resize.from;
        resize.to = toInt(std::round(resize.span));
    }
}

std::vector<AxisResize> wantedResizes(const Call& call, const Sampling& sampling)
{
    const auto listAt = [&](int index) { return call.has(index) ? call.constant(index).values : std::vector<float>{}; };
    std::vector<float> scales = listAt(call.opset() < 11 ? 1 : 2);
    if (call.node.has("scales"))
        scales.assign(call.node.attribute("scales").numbers.begin(), call.node.attribute("scales").numbers.end());
    const std::vector<float> sizes = listAt(3);
    if (!sampling.crops())
        call.disregard(1);
    const std::vector<float> crop = sampling.crops() ? listAt(1) : std::vector<float>{};
    const std::vector<int> axes = call.node.integers("axes", countFrom(0, call.rank(0)));
    if ((sizes.empty() ? scales : sizes).size() != axes.size() || (!crop.empty() && crop.size() != 2 * axes.size()))
        refuse("it needs a scale or a size for each of its {} axes", axes.size());

    std::vector<AxisResize> resizes;
    for (std::size_t i = 0; i < axes.size(); ++i) {
        AxisResize& resize = resizes.emplace_back(AxisResize{resolveAxis(axes[i], call.rank(0))});
        resize.from = call.shape(0)[resize.axis];
        resize.scale = sizes.empty() ? scales[i] : static_cast<double>(sizes[i]) / resize.from;
        resize.to = toInt(sizes.empty() ? scales[i] * static_cast<float>(resize.from) : sizes[i]);
        // ONNX does not round the length that a scale gives, but PyTorch does, and writes the scale all the same.
        resize.span = call.conversion.producer == "pytorch" ? resize.to : resize.scale * resize.from;
        resize.cropStart = crop.empty() ? 0 : crop[i];
        resize.cropEnd = crop.empty() ? 1 : crop[i + axes.size()];
    }
    if (!sizes.empty())
        keepAspectRatio(sampling.aspectPolicy, resizes);
    return resizes;
}

void checkResize(const FileNode& node)
{
    samplingOf(node);
}

NodeId resize(Call& call)
{
    NodeId x = call.operand(0);
    const Sampling sampling = samplingOf(call.node);
    const std::vector<AxisResize> resizes = wantedResizes(call, sampling);
    Shape result = call.shape(0);
    for (const AxisResize& resize : resizes)
        result[resize.axis] = resize.to;
    checkedShape(result);
    for (const AxisResize& resize : resizes) {
        if (resize.to <= 0 || call.builder.shape(x)[resize.axis] != resize.from)
            refuse("axis {} cannot be resized from {} to {}", resize.axis, resize.from, resize.to);
        if (resize.scale != 1 || resize.cropStart != 0 || resize.cropEnd != 1)
            x = resizedAxis(call, x, sampling, resize);
    }
    return x;
}

} // namespace

Operators resizeOperators()
{
    return {
        {"Resize",
         "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside extrapolation_value "
         "keep_aspect_ratio_policy mode nearest_mode",
         resize, checkResize},
        {"Upsample", "mode scales", resize, checkResize},
    };
}

} // namespace binpoint::onnx_import
