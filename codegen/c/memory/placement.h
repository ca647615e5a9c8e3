#pragma once

#include "codegen/c/text/c_type.h"
#include <cstdint>
#include <vector>

namespace binpoint::c {

/// Memory that is in use from one moment to another, both included.
struct Block {
    /// This block is written while another is read for the last time. They may overlap, if this one starts at least
    /// `lead` bytes before the other.
    struct Overwrite {
        int block = 0;
        std::int64_t lead = 0;
    };

    std::int64_t bytes = 0;
    int first = 0;
    int last = 0;
    int alignment = 4;
    std::vector<Overwrite> overwrites;
};

struct Placement {
    std::vector<std::int64_t> offsets; ///< by block
    std::int64_t bytes = 0;
};

/// Puts each block into the lowest gap that it fits, tries that in several orders, and keeps the best. It is not
/// optimal, but on chains and residual blocks it comes close to the peak of what is live. While it takes more
/// bytes than the goal, it searches on for a while.
Placement place(const std::vector<Block>& blocks, std::int64_t goal = INT64_MAX);

/// Whether every block is aligned, lies inside the placement's bytes, and overlaps no other unless it may.
bool isSound(const std::vector<Block>& blocks, const Placement& placement);

} // namespace binpoint::c
