#pragma once

#include "codegen/c/kernels/kernel.h"
#include "model/program/program.h"

namespace binpoint::c {

/// Where a node's tensor lies: in its own memory, or in that of another node.
struct Home {
    NodeId owner = 0;
    int offset = 0; ///< bytes into the owner's memory
    int pitch = 0;  ///< elements from one row of the last axis to the next
    /// It is its operand's elements, or a run of them, so nothing is computed.
    bool isView = false;
    /// Concat: the operands that are written straight to their place in it.
    std::vector<bool> operandsInPlace;
    std::optional<Ring> ring; ///< of a cache: its Concat, which owns the memory, and its CallState
};

/// By node. Reshapes and slices become views where they can. With `joinConcats`, so do the operands of a
/// concatenation, which spares the copy but keeps all of its memory in use from its first operand on.
/// A state lies where its next value does, if that is safe.
std::vector<Home> shareMemory(const Program& program, Optimize optimize, bool joinConcats);

} // namespace binpoint::c
