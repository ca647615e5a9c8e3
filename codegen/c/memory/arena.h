#pragma once

#include "codegen/c/footprint.h"
#include "codegen/c/schedule/schedule.h"

namespace binpoint::c {

struct Arena {
    std::int64_t bytes = 0;
    std::vector<std::int64_t> tensors;              ///< by node: the offset in bytes, unless it is a Constant
    std::vector<std::vector<std::int64_t>> scratch; ///< by node: that of each of its kernel's scratch arrays
    std::vector<ArenaBuffer> buffers;
    std::vector<std::int64_t> cursors; ///< by node: the offset of its ring's cursor, or -1
};

/// Places every tensor and scratch array behind the first `reserved` bytes, and checks the result.
Arena planArena(const Program& program, const Schedule& schedule, int reserved, std::int64_t goal = INT64_MAX);

} // namespace binpoint::c
