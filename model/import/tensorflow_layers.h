#pragma once

#include "model/compose/layers.h"

/// TensorFlow's conventions for pictures, which Keras and TFLite share. Tensors are [N, spatial..., C].
namespace binpoint {

enum class Padding { Valid, Same, Causal };

/// A window with a size, stride and dilation for each spatial axis, and no padding yet.
Window windowOf(const std::vector<int>& sizes, const std::vector<int>& strides, const std::vector<int>& dilations);

/// The window with its padding for this input.
Window padded(Window window, Padding padding, const Shape& input);

/// The window that transposedConv needs to give these spatial lengths.
Window paddedForTransposing(Window window, Padding padding, const Shape& input, const std::vector<int>& outputLengths);

struct Sampling {
    bool nearest = false;
    bool halfPixelCentres = true;
    bool alignCorners = false;
};

/// Where each element of the resized axis lies on the original one.
std::vector<float> samplePositions(int from, int to, Sampling sampling);

/// One length for each spatial axis.
NodeId resize(Builder& builder, NodeId x, const std::vector<int>& lengths, Sampling sampling);

/// x / sqrt(max(sum(x^2), leastSquare)) over the axes.
NodeId unitLength(Builder& builder, NodeId x, const std::vector<int>& axes, float leastSquare);

/// Trades channels for square blocks of pixels, and back.
NodeId depthToSpace(Builder& builder, NodeId x, int block);
NodeId spaceToDepth(Builder& builder, NodeId x, int block);

/// Pads by a (before, after) pair for each axis, with a value or else with the tensor's own elements.
NodeId padByPairs(Builder& builder, NodeId x, const std::vector<int>& pairs, std::variant<float, Border> filling);

} // namespace binpoint
