#pragma once

#include "codegen/c/kernels/kernel.h"

namespace binpoint::c {

/// For a Dense, and for a Conv that is not transposed and is either ungrouped or depthwise with up to 25 taps.
std::optional<Kernel> simdProductKernel(const Layer& layer);

} // namespace binpoint::c
