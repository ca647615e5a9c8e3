#pragma once

#include "codegen/nnom/network.h"
#include "model/program/program.h"

namespace binpoint::nnom {

/// A weighted layer's integers: each output is (bias + the sum of products) >> its shift.
struct Filter {
    std::vector<int> kernel;        ///< output channels first, as in the graph
    std::vector<std::int64_t> bias; ///< at the accumulator's scale
    std::vector<int> fractions;     ///< of each output channel's weights
    int resultFraction = 0;

    int outputs() const { return static_cast<int>(bias.size()); }
};

/// Refuses a step that overflows NNoM's accumulator.
Filter filterOf(const Arithmetic& arithmetic);

Tensor convolution(Network& network, const Tensor& x, const Program& program, NodeId id);
Tensor dense(Network& network, const Tensor& x, const Program& program, NodeId id);

/// A filter with one weight per channel, as a 1x1 depthwise convolution.
Tensor scaled(Network& network, const Tensor& x, const Filter& filter, const std::string& role = {});
/// Rounds and saturates into another format.
Tensor rescaled(Network& network, const Tensor& x, int fraction);

/// The order of NNoM's optimised matrix products: bands of 4 rows, in blocks of 4 columns for 8-bit inputs and of 2 for
/// 16-bit ones. Leftover columns follow each band, and leftover rows come last.
std::vector<int> interleaved(const std::vector<int>& matrix, int rows, int blockWidth);

/// The 8-bit integers that give the biases when shifted left.
std::vector<int> narrowedBiases(std::span<const std::int64_t> biases, int shift);

} // namespace binpoint::nnom
