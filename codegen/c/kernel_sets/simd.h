#pragma once

#include "codegen/c/kernel_sets/kernel_set.h"

namespace binpoint::c {

/// For hosts and application processors, in float and in fixed point. It spends memory for speed: weights are widened
/// and filled up to groups of 16 channels, and a layer first copies its input into a buffer with its padding.
KernelSet vectorKernels();

} // namespace binpoint::c
