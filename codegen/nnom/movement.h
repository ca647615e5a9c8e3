#pragma once

#include "codegen/nnom/network.h"

/// Layers that only move bytes. A shape here is the graph's, and so row-major, whatever order the bytes are in.
namespace binpoint::nnom {

/// With its bytes in row-major order.
Tensor rowMajor(Network& network, const Tensor& x);
/// The same bytes under other dimensions.
Tensor relabelled(Network& network, const Tensor& x, const Shape& dims);
/// As height x width x channels, in the order that NNoM's image layers expect.
Tensor image(Network& network, Tensor x, const Shape& dims);
/// As any image with that many channels.
Tensor withChannels(Network& network, const Tensor& x, int channels);

/// Runs the activation on the tensor, or on a copy where something else needs the tensor as it is.
Tensor activated(Network& network, Tensor x, const std::string& activation);

/// The transpose of a matrix with that many rows.
Tensor transposedMatrix(Network& network, const Tensor& x, int rows);

struct Border {
    int top = 0;
    int bottom = 0;
    int left = 0;
    int right = 0;

    bool operator==(const Border&) const = default;
};

/// Both take an image.
Tensor cropped(Network& network, const Tensor& x, Border border);
Tensor padded(Network& network, const Tensor& x, Border border);

/// Adds zeros along one axis, or crops it where an amount is negative.
Tensor resizedAxis(Network& network, const Tensor& x, const Shape& shape, int axis, int before, int after);
/// Each element along the axis, `factor` times in a row.
Tensor repeated(Network& network, const Tensor& x, const Shape& shape, int axis, int factor);
/// Joins tensors that each have that many rows, side by side.
Tensor concatenated(Network& network, std::vector<Tensor> parts, int rows);

} // namespace binpoint::nnom
