#pragma once

#include "codegen/interchange/network.h"

/// A program's weights and constants, as the very numbers that its simulator computes with.
namespace binpoint::interchange {

/// Nothing in a float program, or for an index.
std::optional<Grid> gridOf(const Program& program, NodeId id);

/// See Tensor::tieBreaker.
float tieBreakerOf(const Program& program, NodeId id);

Tensor constantOf(const Program& program, NodeId id);

/// Laid out as in the graph.
Tensor kernelOf(const Program& program, NodeId id);
Tensor biasOf(const Program& program, NodeId id);

/// A Conv's kernel as Instruction describes it for runtimes that have their channels first.
Tensor withChannelsFirst(Tensor kernel, const op::Conv& conv);

} // namespace binpoint::interchange
