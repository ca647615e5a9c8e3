#pragma once

#include "codegen/c/kernels/weighted.h"

// Kernels that work on four neighbouring channels at once, as 32-bit lanes. They are written in the helpers of
// resources/c/lanes.c, and a target speeds them up by replacing those.

namespace binpoint::c {

inline constexpr int laneCount = 4;
/// What shifting, limiting and storing lanes is worth in a kernel's CodeSize.
inline constexpr int storeStatements = 4;

inline int weightedStoreStatements(const Weighted& weighted)
{
    return storeStatements + (weighted.hasMultipliers() ? 3 : 0);
}

/// Whether the layer reads and writes only 8-bit and 16-bit tensors.
bool hasNarrowTensors(const Layer& layer);

/// For a depthwise Conv, an Add or Subtract, a Pool, or a Reduce over pixels, with four channels or more and 32-bit
/// sums.
std::optional<Kernel> laneKernel(const Layer& layer);

/// Turns the lanes `sum`, which include the bias, into the elements of four channels, and stores those.
void storeWeightedLanes(Code& code, const Weighted& weighted, const std::string& firstChannel,
                        const std::string& destination);

} // namespace binpoint::c
