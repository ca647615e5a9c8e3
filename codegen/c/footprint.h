#pragma once

#include "codegen/options/export_options.h"

namespace binpoint {

/// A piece of the arena, and when it is in use.
struct ArenaBuffer {
    NodeId node = 0;
    bool scratch = false; ///< a kernel's working space rather than the node's result
    int offset = 0;
    int bytes = 0;
    NodeId firstUse = 0;
    NodeId lastUse = 0;
};

/// The memory that a C export needs, known without a compiler.
struct Footprint {
    std::int64_t arenaBytes = 0; ///< exact
    std::int64_t flashBytes = 0; ///< the exact constants, plus an estimate of the code at -O2 that tends high
    std::vector<std::int64_t> constantBytes; ///< by node
    std::vector<ArenaBuffer> buffers;
};

/// Quick enough to call after every edit.
Footprint footprint(const Program& program, const ExportOptions& options);

/// By node: the bytes of the arena that are in use while it runs.
std::vector<std::int64_t> liveBytes(const Footprint& footprint, int nodes);

} // namespace binpoint
