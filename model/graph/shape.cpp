#include "model/graph/shape.h"

#include "model/base/error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace binpoint {

std::int64_t elementCount(const Shape& shape)
{
    constexpr std::int64_t ceiling = std::int64_t{1} << 31;
    std::int64_t count = 1;
    for (const int extent : shape)
        count = std::clamp(count, -ceiling, ceiling) * extent;
    return count;
}

std::vector<int> stridesOf(const Shape& shape)
{
    std::vector<int> strides(shape.size(), 1);
    for (int axis = static_cast<int>(shape.size()) - 2; axis >= 0; --axis)
        strides[axis] = strides[axis + 1] * shape[axis + 1];
    return strides;
}

std::string describe(const Shape& shape)
{
    return shape.empty() ? "1" : fmt::format("{}", fmt::join(shape, "x"));
}

Shape withoutBatch(const Shape& shape)
{
    return shape.size() > 1 && shape.front() == 1 ? Shape(shape.begin() + 1, shape.end()) : shape;
}

Shape withoutOnes(Shape shape)
{
    std::erase(shape, 1);
    return shape;
}

Shape concatenated(std::initializer_list<Shape> parts)
{
    Shape whole;
    for (const Shape& part : parts)
        whole.insert(whole.end(), part.begin(), part.end());
    return whole;
}

Shape broadcastShapes(const Shape& a, const Shape& b)
{
    Shape result = a.size() >= b.size() ? a : b;
    const Shape& shorter = a.size() >= b.size() ? b : a;
    for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
        int& extent = result[result.size() - shorter.size() + axis];
        if (extent == 1)
            extent = shorter[axis];
        else if (shorter[axis] != 1 && shorter[axis] != extent)
            refuse("the shapes {} and {} cannot be broadcast together", describe(a), describe(b));
    }
    return result;
}

int resolveAxis(int axis, int rank)
{
    if (axis < -rank || axis >= rank)
        refuse("axis {} does not exist in a tensor of rank {}", axis, rank);
    return axis < 0 ? axis + rank : axis;
}

AxisSplit splitAt(const Shape& shape, AxisRange axes)
{
    AxisSplit split;
    for (int axis = 0; axis < std::ssize(shape); ++axis)
        (axis < axes.first ? split.outer : axis < axes.first + axes.count ? split.length : split.inner) *= shape[axis];
    return split;
}

std::vector<int> StridedView::elements() const
{
    std::vector<int> result{offset};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        std::vector<int> longer;
        longer.reserve(result.size() * shape[axis]);
        for (const int start : result)
            for (int i = 0; i < shape[axis]; ++i)
                longer.push_back(start + i * strides[axis]);
        result = std::move(longer);
    }
    return result;
}

StridedView plainView(const Shape& shape)
{
    return {shape, stridesOf(shape)};
}

StridedView broadcastView(const Shape& source, const Shape& result)
{
    StridedView view{result, std::vector<int>(result.size(), 0)};
    const std::vector<int> strides = stridesOf(source);
    for (std::size_t axis = 0; axis < source.size(); ++axis)
        if (source[axis] != 1)
            view.strides[result.size() - source.size() + axis] = strides[axis];
    return view;
}

StridedView transposedView(const Shape& source, const std::vector<int>& order)
{
    return {permuted(source, order), permuted(stridesOf(source), order)};
}

std::vector<int> inverseOrder(const std::vector<int>& order)
{
    std::vector<int> inverse(order.size());
    for (int axis = 0; axis < std::ssize(order); ++axis)
        inverse[order[axis]] = axis;
    return inverse;
}

std::vector<int> countFrom(int first, int count)
{
    std::vector<int> numbers(std::max(count, 0));
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

std::vector<int> identityOrder(int rank)
{
    return countFrom(0, rank);
}

std::vector<int> channelsLastOrder(int rank)
{
    std::vector<int> order = identityOrder(rank);
    if (rank > 2)
        std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    return order;
}

std::vector<int> channelsFirstOrder(int rank)
{
    return inverseOrder(channelsLastOrder(rank));
}

std::vector<int> permuted(const std::vector<int>& byAxis, const std::vector<int>& order)
{
    std::vector<int> result;
    result.reserve(order.size());
    for (const int axis : order)
        result.push_back(byAxis.at(axis));
    return result;
}

Array transposed(const Array& array, const std::vector<int>& order)
{
    if (order.size() != array.shape.size() || elementCount(array.shape) != std::ssize(array.values))
        refuse("expected an array of rank {}, but its shape is {}", order.size(), describe(array.shape));
    const StridedView view = transposedView(array.shape, order);
    Array result{view.shape, {}};
    result.values.reserve(array.values.size());
    for (const int element : view.elements())
        result.values.push_back(array.values[element]);
    return result;
}

} // namespace binpoint
