#pragma once

#include "model/quant/calibration.h"

/// How a method gets from one tensor's statistics to its format.
namespace binpoint {

/// The finest format of this width and sign that holds the range without saturating.
QFormat minMaxFormat(double min, double max, int bits, bool isSigned);

/// The finest Q format, of the greater width, that holds the ranges of both.
QFormat covering(QFormat a, QFormat b);

/// By node: whether it cannot be negative. An input counts as such where its samples were not.
std::vector<bool> nonNegativeNodes(const Graph& graph, const std::vector<TensorStatistics>& tensors);

/// The format of this width and sign that holds every value seen, and the three finer ones. Those of 16 and 32 bits
/// start with the spare bits that a method leaves.
std::array<Score, 4> candidatesFor(const TensorStatistics& tensor, int bits, bool isSigned);

/// The method's choice. A format of 16 bits never clips what was seen, and keeps a spare bit above it; one of 32 keeps
/// two.
QFormat chooseFormat(const TensorStatistics& tensor, Method method, int bits, bool isSigned);

/// The format that holds a softmax's or a sigmoid's whole range, whatever the samples reached.
std::optional<QFormat> probabilityFormat(const Node& node, int bits, bool isSigned);

/// For each output channel, the most fraction bits that hold its weights. A channel of zeros gets maxFraction.
std::vector<int> weightFractions(const Array& kernel, int bits);

} // namespace binpoint
