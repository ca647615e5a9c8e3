#pragma once

#include "codegen/c/kernel_sets/tile.h"

namespace binpoint::c {

/// A product of two activations, by a tile of several pixels and 16-bit weights. The second operand is laid out as
/// those weights.
std::optional<Kernel> tiledMatMulKernel(const Layer& layer, const Tile& tile, const std::string& file);

} // namespace binpoint::c
