#pragma once

#include "model/compose/builder.h"

/// Layers that several model formats share, composed of the graph's operations.
namespace binpoint {

/// [N, C, spatial...] to [N, spatial..., C] and back. The passes cancel these where they can.
NodeId toChannelsLast(Builder& builder, NodeId x);
NodeId toChannelsFirst(Builder& builder, NodeId x);

/// Pads so that the output has ceil(length / stride) elements. An odd total puts the extra element after.
void padSame(WindowAxis& axis, int length);

/// The kernel is [O, window..., C / groups], not flipped: input element i adds tap t to output element
/// i * stride + t * dilation - padBefore. The pads crop the full output, and a negative padAfter lengthens it.
NodeId transposedConv(Builder& builder, NodeId x, Weights weights, Window window, int groups = 1);

/// Scale and offset may be empty. All four broadcast against x, each having the given shape.
struct BatchStatistics {
    Shape shape;
    std::vector<float> mean;
    std::vector<float> variance;
    std::vector<float> scale;
    std::vector<float> offset;
    float epsilon = 0;
};

NodeId batchNorm(Builder& builder, NodeId x, const BatchStatistics& statistics);

/// Layer, instance, group or RMS normalisation over any axes, then a scale and an offset that broadcast against x.
NodeId normalization(Builder& builder, NodeId x, std::vector<int> axes, float epsilon, bool centred,
                     std::optional<NodeId> scale = {}, std::optional<NodeId> offset = {});

/// x / sqrt(sum(x^2) + epsilon) along the axis.
NodeId l2Normalize(Builder& builder, NodeId x, int axis, float epsilon);

NodeId logSoftmax(Builder& builder, NodeId x, int axis);

/// 1 where the truth is 0, and 0 where it is 1.
NodeId opposite(Builder& builder, NodeId truth);

/// `chosen` where the condition is 1, and `other` where it is 0. An infinite constant, as in a mask, counts as the
/// largest float.
NodeId select(Builder& builder, NodeId condition, NodeId chosen, NodeId other);

enum class Border { Reflect, Symmetric, Edge, Wrap };

/// Pads with the tensor's own elements. One entry per axis in each list.
NodeId padWithBorder(Builder& builder, NodeId x, const std::vector<int>& before, const std::vector<int>& after,
                     Border border);

} // namespace binpoint
