#pragma once

#include "codegen/c/kernels/kernel.h"

namespace binpoint::c {

/// A depthwise 3x3 Conv, a channel at a time. The weights stay in registers while the window slides along a row, and
/// each input is read once for the three outputs that it goes into.
std::optional<Kernel> slidingKernel(const Layer& layer);

/// The same, for a target that multiplies pairs of signed 16-bit numbers.
std::optional<Kernel> pairedSlidingKernel(const Layer& layer);

} // namespace binpoint::c
