#pragma once

#include "widgets/samples/sample_picture.h"

/// How a sample's values become pixels.
namespace binpoint::ui {

/// Channels last, without axes of length 1 but for a picture's channels: [rows, columns, channels].
Array asPlanes(const Graph& graph, const Port& port, std::span<const float> values);

SamplePicture::Look likeliestLook(const Array& planes);

/// In colour where there are three or four channels, else the first in grey; over the values' own range.
QImage pictureImage(const Array& planes);

/// The first axis runs to the right, and the second upwards.
QImage spectrogramImage(const Array& planes);

/// From a palette that colour-blind people can tell apart, as far as its colours last. Class 0 is dark.
QColor classColor(int index);

} // namespace binpoint::ui
