#pragma once

#include "codegen/c/kernels/kernel.h"

namespace binpoint::c {

/// A depthwise Conv with one tap, which is a factor and an offset for each channel. They stay in registers for several
/// pixels.
std::optional<Kernel> scalingKernel(const Layer& layer);

} // namespace binpoint::c
