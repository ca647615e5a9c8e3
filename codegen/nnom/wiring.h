#pragma once

#include "codegen/nnom/network.h"

/// How NNoM's model_compile walks the layers: depth first from the input, turning back at a merge that lacks an
/// operand.
namespace binpoint::nnom {

/// The statements that create and connect the layers.
std::string wiringText(const std::vector<Layer>& layers);

/// The most memory blocks that the walk holds at once.
int blocksNeeded(const std::vector<Layer>& layers);

/// Enough for all that NNoM allocates for the model, where pointers have up to 64 bits.
std::int64_t staticMemoryBytes(const std::vector<Layer>& layers);

} // namespace binpoint::nnom
