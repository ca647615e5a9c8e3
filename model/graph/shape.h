#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace binpoint {

/// Extents, outermost first. Elements are always row-major.
using Shape = std::vector<int>;

/// Saturates rather than overflows, so that a damaged shape can be compared with a limit.
std::int64_t elementCount(const Shape& shape);

/// Elements between neighbours along each axis.
std::vector<int> stridesOf(const Shape& shape);

/// "25x5x64"
std::string describe(const Shape& shape);

/// The shape of one sample as users see it: without its leading 1.
Shape withoutBatch(const Shape& shape);

/// Without its axes of length 1, which do not affect the order of the elements.
Shape withoutOnes(Shape shape);

Shape concatenated(std::initializer_list<Shape> parts);

/// NumPy's rule. Refuses shapes that do not fit together.
Shape broadcastShapes(const Shape& a, const Shape& b);

/// Counts a negative axis from the end. Refuses one outside the rank.
int resolveAxis(int axis, int rank);

/// Neighbouring axes.
struct AxisRange {
    int first = 0;
    int count = 1;

    bool operator==(const AxisRange&) const = default;
};

/// A shape seen as [outer, length, inner], where length covers an AxisRange.
struct AxisSplit {
    int outer = 1;
    int length = 1;
    int inner = 1;
};

AxisSplit splitAt(const Shape& shape, AxisRange axes);

/// Element i of a result with this shape is element offset + sum(index[axis] * strides[axis]) of a source.
struct StridedView {
    Shape shape;
    std::vector<int> strides;
    int offset = 0;

    /// The source's element for each element of the result.
    std::vector<int> elements() const;
};

/// Every element, in order.
StridedView plainView(const Shape& shape);

StridedView broadcastView(const Shape& source, const Shape& result);

/// Axis i of the result is axis order[i] of the source.
StridedView transposedView(const Shape& source, const std::vector<int>& order);

/// `count` numbers from `first` on.
std::vector<int> countFrom(int first, int count);

std::vector<int> inverseOrder(const std::vector<int>& order);
std::vector<int> identityOrder(int rank);

/// The orders that turn [N, C, spatial...] into [N, spatial..., C], and back.
std::vector<int> channelsLastOrder(int rank);
std::vector<int> channelsFirstOrder(int rank);

/// Entry i of the result is entry order[i].
std::vector<int> permuted(const std::vector<int>& byAxis, const std::vector<int>& order);

struct Array {
    Shape shape;
    std::vector<float> values;

    bool operator==(const Array&) const = default;
};

Array transposed(const Array& array, const std::vector<int>& order);

} // namespace binpoint
