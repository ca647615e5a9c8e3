#pragma once

#include "codegen/interchange/network.h"

/// A program's weights and constants, as the very numbers that its simulator computes with.
namespace binpoint::interchange {

/// Nothing in a float program, or for an index.
std::optional<Grid> gridOf(const Program& program, NodeId id);

/// See Tensor::tieBreaker.
float tieBreakerOf(const Program& program, NodeId id);

Tensor constantOf(const Program& program, NodeId id);

/// Laid out as Instruction describes.
Tensor kernelOf(const Program& program, NodeId id);
Tensor biasOf(const Program& program, NodeId id);

} // namespace binpoint::interchange
