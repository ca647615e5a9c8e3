#include "codegen/nnom/movement.h"

#include "model/base/error.h"

#include <algorithm>

namespace binpoint::nnom {
namespace {

Tensor lastAxisFirst(Network& network, const Tensor& x)
{
    return network.add({.create = "Lambda(binpoint_transpose, NULL, NULL, NULL)"}, {x}, x.dims);
}

Tensor bordered(Network& network, const Tensor& x, Border border, bool crops)
{
    if (border == Border{})
        return x;
    const std::string config =
        network.config("zero_padding", network.name(crops ? "crop" : "pad"),
                       {{"pad", fmt::format("{{.top = {}, .bottom = {}, .left = {}, .right = {}}}", border.top,
                                            border.bottom, border.left, border.right)}});
    const int sign = crops ? -1 : 1;
    return network.add(
        {.create = fmt::format("{}({})", crops ? "cropping_s" : "zeropadding_s", config)}, {x},
        {x.dims[0] + sign * (border.top + border.bottom), x.dims[1] + sign * (border.left + border.right), x.dims[2]});
}

} // namespace

Tensor rowMajor(Network& network, const Tensor& x)
{
    if (!x.planar)
        return x;
    const std::string config = network.config("flatten", network.name("flatten"));
    return network.add({.create = fmt::format("flatten_s({})", config)}, {x}, {x.size()});
}

Tensor relabelled(Network& network, const Tensor& x, const Shape& dims)
{
    if (x.dims == dims)
        return x;
    const std::string name = network.name("reshape");
    network.define(fmt::format("static const nnom_shape_data_t {}_shape[] = {};", name, braced(dims)));
    const std::string config = network.config(
        "reshape", name,
        {{"dim", fmt::format("(nnom_shape_data_t *){}_shape", name)}, {"num_dim", std::to_string(dims.size())}});
    Tensor result = network.add({.create = fmt::format("reshape_s({})", config), .inPlace = true}, {x}, dims);
    result.planar = x.planar;
    return result;
}

Tensor image(Network& network, Tensor x, const Shape& dims)
{
    if (x.planar && x.dims[2] != dims[2])
        x = rowMajor(network, x);
    x = relabelled(network, x, dims);
    return network.isPlanar(dims) && !x.planar ? lastAxisFirst(network, x) : x;
}

Tensor withChannels(Network& network, const Tensor& x, int channels)
{
    const bool fits = x.dims.size() == 3 && x.dims[2] == channels;
    return image(network, x, fits ? x.dims : Shape{1, x.size() / channels, channels});
}

Tensor activated(Network& network, Tensor x, const std::string& activation)
{
    if (x.shared || !network.layerOf(x).activation.empty()) {
        const bool planar = x.planar;
        x = network.add({.create = x.shared ? "Lambda(NULL, NULL, NULL, NULL)" : "BaseLayer()", .inPlace = !x.shared},
                        {x}, x.dims);
        x.planar = planar;
    }
    network.layerOf(x).activation = activation;
    return x;
}

Tensor transposedMatrix(Network& network, const Tensor& x, int rows)
{
    if (rows == 1 || rows == x.size())
        return x;
    Tensor result = x.planar && x.dims[2] * rows == x.size()
                        ? x
                        : lastAxisFirst(network, relabelled(network, rowMajor(network, x), {1, rows, x.size() / rows}));
    result.planar = false;
    return result;
}

Tensor cropped(Network& network, const Tensor& x, Border border)
{
    return bordered(network, x, border, true);
}

Tensor padded(Network& network, const Tensor& x, Border border)
{
    // In CHW, NNoM clears as many bytes right of each row as there are above the image. So there must be some above,
    // and no fewer below, for the last row's to stay inside the buffer.
    Border safe = border;
    if (network.isChw()) {
        safe.top = std::max(border.top, border.right > 0 ? 1 : 0);
        safe.bottom = std::max(border.bottom, safe.top);
    }
    return cropped(network, bordered(network, x, safe, false), {safe.top - border.top, safe.bottom - border.bottom});
}

Tensor resizedAxis(Network& network, const Tensor& x, const Shape& shape, int axis, int before, int after)
{
    if (before == 0 && after == 0)
        return x;
    // Keeping the channels saves reordering a CHW image.
    const AxisSplit split = splitAt(shape, {axis});
    const int channels = axis + 1 < std::ssize(shape) ? shape.back() : 1;
    const int unit = split.inner / channels;
    const Tensor whole = image(network, x, {split.outer, split.length * unit, channels});
    return cropped(network, padded(network, whole, {0, 0, std::max(before, 0) * unit, std::max(after, 0) * unit}),
                   {0, 0, std::max(-before, 0) * unit, std::max(-after, 0) * unit});
}

Tensor repeated(Network& network, const Tensor& x, const Shape& shape, int axis, int factor)
{
    if (factor == 1)
        return x;
    // NNoM misplaces columns when its two factors differ, so this is an image of one column.
    const int inner = splitAt(shape, {axis}).inner;
    const int rows = x.size() / inner;
    if (rows > INT16_MAX || inner > INT16_MAX)
        refuse("NNoM enlarges at most {} rows or channels", INT16_MAX);
    const Tensor column = image(network, x, {rows, 1, inner});
    const std::string config = network.config("upsample", network.name("repeat"), {{"kernel", braced({factor, 1})}});
    return network.add({.create = fmt::format("upsample_s({})", config)}, {column}, {rows * factor, 1, inner});
}

Tensor concatenated(Network& network, std::vector<Tensor> parts, int rows)
{
    const Shape first = parts[0].dims;
    Shape dims = first.size() == 3 && first[0] * first[1] == rows ? Shape{first[0], first[1], 0} : Shape{1, rows, 0};
    int channels = 0;
    for (Tensor& part : parts) {
        dims[2] = part.size() / rows;
        channels += dims[2];
        part = image(network, part, dims);
        // In CHW, NNoM gets the block sizes right for one-dimensional tensors only; there, channels just follow on.
        if (network.isChw())
            part = relabelled(network, part, {part.size()});
    }
    dims[2] = channels;
    const std::string config = network.config("concat", network.name(), {{"axis", "-1"}});
    Tensor result = network.add({.create = fmt::format("concat_s({})", config)}, parts,
                                network.isChw() ? Shape{rows * channels} : dims);
    result = relabelled(network, result, dims);
    result.planar = network.isPlanar(dims);
    return result;
}

} // namespace binpoint::nnom
