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

std::string coordinateMode(const Call& call)
{
    return call.node.text("coordinate_transformation_mode", call.opset() < 11 ? "asymmetric" : "half_pixel");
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
    if (mode == "tf_crop_and_resize")
        return (resize.cropStart + (resize.cropEnd - resize.cropStart) * (resize.to > 1 ? share : 0.5)) * last;
    refuse("Resize has no coordinate_transformation_mode '{}'", mode);
}

int nearest(const Call& call, const AxisResize& resize, double position)
{
    constexpr double slack = 1e-6; // so that a position that is whole but for rounding counts as whole
    const char* legacy = resize.scale < 1 ? "ceil" : "floor";
    const std::string mode = call.node.text("nearest_mode", call.opset() < 11 ? legacy : "round_prefer_floor");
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
std::vector<float> tapsAt(const Call& call, const AxisResize& resize, double position)
{
    const std::string mode = call.node.text("mode", "nearest");
    std::vector<float> taps(resize.from);
    if (mode == "nearest") {
        taps[nearest(call, resize, position)] = 1;
        return taps;
    }
    const double stretch = call.node.integer("antialias", 0) != 0 ? std::min(resize.scale, 1.0) : 1;
    const double a = call.node.real("cubic_coeff_a", -0.75F);
    const bool excludesOutside = call.node.integer("exclude_outside", 0) != 0;
    double total = 0;
    for (int i = toInt(position - 2 / stretch) - 1; i <= position + 2 / stretch; ++i) {
        const int inside = std::clamp(i, 0, resize.from - 1);
        const double weight =
            excludesOutside && i != inside ? 0 : tapWeight((i - position) * stretch, mode == "cubic", a);
        taps[inside] += static_cast<float>(weight);
        total += weight;
    }
    std::ranges::for_each(taps, [&](float& tap) { tap = static_cast<float>(tap / total); });
    return taps;
}

/// Filters with more than two taps, and the filling outside a crop, become a dense layer along the axis.
NodeId filtered(Call& call, NodeId x, const AxisResize& resize, const std::vector<double>& positions, bool crops)
{
    Weights weights{{checkedShape({resize.to, resize.from})}};
    for (const double position : positions) {
        const bool isOutside = crops && !(position >= 0 && position <= resize.from - 1);
        const std::vector<float> taps = isOutside ? std::vector<float>(resize.from) : tapsAt(call, resize, position);
        weights.kernel.values.insert(weights.kernel.values.end(), taps.begin(), taps.end());
        weights.bias.push_back(isOutside ? call.node.real("extrapolation_value", 0.0F) : 0);
    }
    return alongLastAxis(call.builder, x, resize.axis,
                         [&](NodeId moved) { return call.builder.dense(moved, weights); });
}

NodeId resizedAxis(Call& call, NodeId x, const AxisResize& resize)
{
    const std::string coordinates = coordinateMode(call);
    const std::string mode = call.node.text("mode", "nearest");
    const bool crops = coordinates == "tf_crop_and_resize";
    std::vector<double> positions;
    for (int i = 0; i < resize.to; ++i)
        positions.push_back(sourcePosition(coordinates, resize, i));
    if (crops || mode == "cubic" || (call.node.integer("antialias", 0) != 0 && resize.scale < 1))
        return filtered(call, x, resize, positions, crops);
    if (mode == "nearest") {
        std::vector<int> indices;
        for (const double position : positions)
            indices.push_back(nearest(call, resize, position));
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

std::vector<AxisResize> wantedResizes(const Call& call)
{
    const auto listAt = [&](int index) { return call.has(index) ? call.constant(index).values : std::vector<float>{}; };
    std::vector<float> scales = listAt(call.opset() < 11 ? 1 : 2);
    if (call.node.has("scales"))
        scales.assign(call.node.attribute("scales").numbers.begin(), call.node.attribute("scales").numbers.end());
    const std::vector<float> sizes = listAt(3);
    const std::vector<float> crop = coordinateMode(call) == "tf_crop_and_resize" ? listAt(1) : std::vector<float>{};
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
        keepAspectRatio(call.node.text("keep_aspect_ratio_policy", "stretch"), resizes);
    return resizes;
}

void checkResize(const FileNode& node)
{
    const std::string mode = node.text("mode", "nearest");
    if (mode != "nearest" && mode != "linear" && mode != "bilinear" && mode != "cubic")
        refuse("{} has no mode '{}'", node.op, mode);
}

NodeId resize(Call& call)
{
    NodeId x = call.operand(0);
    const std::vector<AxisResize> resizes = wantedResizes(call);
    Shape result = call.shape(0);
    for (const AxisResize& resize : resizes)
        result[resize.axis] = resize.to;
    checkedShape(result);
    for (const AxisResize& resize : resizes) {
        if (resize.to <= 0 || call.builder.shape(x)[resize.axis] != resize.from)
            refuse("axis {} cannot be resized from {} to {}", resize.axis, resize.from, resize.to);
        if (resize.scale != 1 || resize.cropStart != 0 || resize.cropEnd != 1)
            x = resizedAxis(call, x, resize);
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
