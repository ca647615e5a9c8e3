#pragma once

#include "codegen/c/kernel_sets/tile.h"
#include "codegen/c/kernels/weighted.h"

namespace binpoint::c {

/// Whether a tile can compute a fixed-point layer: its groups are not tiny, a transposed window has phases, and if its
/// weights have up to 8 bits, its sums fit 32.
bool suitsTiles(const Weighted& weighted);

/// Whether gathering several pixels at once pays, and is wanted.
bool wantsSeveralPixels(const Weighted& weighted);

/// Whether no weight is its format's lowest integer, which leaves a little room for packing.
bool hasSymmetricWeights(const Weighted& weighted);

/// Conv and Dense as a matrix product. The inputs of a few pixels are gathered into columns, the target's routine
/// multiplies those by packed weights, and the sums become elements. Each group and each phase is a pass of its own.
std::optional<Kernel> tiledKernel(const Layer& layer, const Tile& tile, const std::string& file);

} // namespace binpoint::c
