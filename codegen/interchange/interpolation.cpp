#include "codegen/interchange/interpolation.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace binpoint::interchange {
namespace {

/// The elements below the positions and those above them, and the share that each has.
struct Neighbours {
    std::array<std::vector<double>, 2> indices;
    std::array<std::vector<double>, 2> shares;
};

Neighbours neighboursOf(const std::vector<float>& positions, int length)
{
    Neighbours result;
    for (const int side : {0, 1})
        for (const double position : positions) {
            result.indices[side].push_back(std::min<double>(std::floor(position) + side, length - 1));
            result.shares[side].push_back(std::abs(1 - side - (position - std::floor(position))));
        }
    return result;
}

/// A depthwise convolution over each pair of neighbours, with a channel for each position, so that it rounds once.
View blendedInIntegers(Network& network, Layouts& layouts, const std::string& name, const View& x, int axis,
                       Neighbours neighbours, const Capabilities& runtime)
{
    constexpr int shareBits = 7;
    constexpr double whole = 1 << shareBits;
    const int count = static_cast<int>(neighbours.shares[0].size());
    auto& [lower, upper] = neighbours.indices;
    std::vector<double> kernel;
    for (int i = 0; i < count; ++i) {
        double share = std::round(neighbours.shares[1][i] * whole) / whole;
        if (share == 0 || share == 1) { // a weight cannot be 1, so the element is taken twice
            lower[i] = upper[i] = share == 0 ? lower[i] : upper[i];
            share = 0.5;
        }
        kernel.insert(kernel.end(), {1 - share, share});
    }
    lower.insert(lower.end(), upper.begin(), upper.end());

    std::vector<int> order = x.order;
    std::erase(order, axis);
    order.push_back(axis);
    const TensorId pairs = network.gather(name, layouts.arranged(x, order), static_cast<int>(order.size()) - 1, lower);
    const int rows = static_cast<int>(elementCount(x.shape) / x.shape[axis]);
    const std::vector<int> windowOrder = runtime.windowOrder(4);
    const int sumBits = network.tensors[x.tensor].grid.value_or(Grid{.fractions = {0}}).fractions[0] + shareBits;
    const std::vector<TensorId> operands{
        layouts.arranged(View::plain(pairs, {1, rows, 2, count}), windowOrder),
        network.add({name + "_shares", permuted({count, 1, 2, 1}, windowOrder), kernel, Grid{8, true, {shareBits}}}),
        network.add({name + "_bias", {count}, std::vector<double>(count), Grid{32, true, {sumBits}}})};
    const Shape blended{1, rows, 1, count};
    const TensorId result =
        network.compute(name, op::Conv{{}, {{}, {.size = 2}}, count}, operands, permuted(blended, windowOrder));
    Shape shape = x.shape;
    shape[axis] = count;
    return {layouts.natural({result, blended, windowOrder}), shape, order};
}

} // namespace

View addInterpolation(Network& network, Layouts& layouts, const std::string& name, const View& x,
                      const op::Interpolate& interpolate, const Capabilities& runtime)
{
    const int length = x.shape[interpolate.axis];
    const int axis = x.storedAxis(interpolate.axis);
    Shape shape = x.shape;
    shape[interpolate.axis] = static_cast<int>(interpolate.positions.size());
    if (runtime.hasInterpolation(interpolate, length))
        return {network.compute(name, op::Interpolate{axis, interpolate.positions}, {layouts.arranged(x, x.order)},
                                permuted(shape, x.order)),
                shape, x.order};
    const Neighbours neighbours = neighboursOf(interpolate.positions, length);
    if (runtime.integersOnly)
        return blendedInIntegers(network, layouts, name, x, interpolate.axis, neighbours, runtime);
    const auto weighted = [&](int side) {
        const TensorId values = network.gather(name, layouts.arranged(x, x.order), axis, neighbours.indices[side]);
        return network.binary(
            name, op::Binary::Kind::Multiply, values,
            network.list(name + "_shares", neighbours.shares[side], axis, static_cast<int>(shape.size())));
    };
    const TensorId below = weighted(0);
    return {network.binary(name, op::Binary::Kind::Add, below, weighted(1)), shape, x.order};
}

} // namespace binpoint::interchange
