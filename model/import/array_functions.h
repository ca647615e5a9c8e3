#pragma once

#include "model/compose/builder.h"

/// NumPy's and TensorFlow's functions on arrays, composed of the graph's operations. Negative axes count from the end.
namespace binpoint {

/// Refuses a fraction. A number beyond every limit stays beyond them, but becomes small enough to compute with.
int wholeNumber(double value);
std::vector<int> wholeNumbers(const Array& array);

NodeId shapeOf(Builder& builder, NodeId x);
/// One extent may be -1, for whatever is left.
NodeId reshapeInferring(Builder& builder, NodeId x, Shape shape);
NodeId expandDims(Builder& builder, NodeId x, int axis);
/// Without axes, it drops every axis of length 1 but the batch axis.
NodeId squeeze(Builder& builder, NodeId x, std::vector<int> axes);
NodeId swapAxes(Builder& builder, NodeId x, int first, int second);
NodeId reverse(Builder& builder, NodeId x, const std::vector<int>& axes);
/// Repeats the whole tensor along each axis.
NodeId tile(Builder& builder, NodeId x, const std::vector<int>& repeats);

NodeId stack(Builder& builder, std::vector<NodeId> parts, int axis);
std::vector<NodeId> unstack(Builder& builder, NodeId x, int axis);
/// One length may be -1, for whatever is left.
std::vector<NodeId> split(Builder& builder, NodeId x, std::vector<int> lengths, int axis);
std::vector<NodeId> splitEvenly(Builder& builder, NodeId x, int count, int axis);

/// One entry between the brackets of Python's x[...].
struct Subscript {
    enum class Kind { Range, Element, NewAxis, Ellipsis };

    Kind kind = Kind::Range;
    std::optional<int> start; ///< also an Element's index
    std::optional<int> stop;
    int step = 1;
};

NodeId subscripted(Builder& builder, NodeId x, const std::vector<Subscript>& subscripts);

/// The index of the largest element along the axis, or with `smallest`, the smallest. The axis goes unless it is kept.
NodeId argMax(Builder& builder, NodeId x, op::TopK how, bool keepAxis);
/// The values and their indices.
std::vector<NodeId> topK(Builder& builder, NodeId x, op::TopK how);

NodeId negated(Builder& builder, NodeId x);
/// Refuses an exponent that is not one constant number.
NodeId raised(Builder& builder, NodeId base, NodeId exponent);
/// A cast to an integer type. Only a constant can be rounded; anything else must come from a model input, which then
/// holds indices.
NodeId truncated(Builder& builder, NodeId x);

enum class Relation { Equal, NotEqual, Greater, GreaterEqual, Less, LessEqual };

/// 1 where the relation holds, else 0.
NodeId compare(Builder& builder, Relation relation, NodeId a, NodeId b);

} // namespace binpoint
