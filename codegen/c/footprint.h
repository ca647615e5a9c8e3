#pragma once

#include "codegen/export.h"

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

/// Nothing for another runtime's format, whose memory that runtime plans, or for a program that C cannot express.
inline std::optional<Footprint> footprintIfC(const Program& program, const ExportOptions& options)
{
    if (options.format != ExportFormat::C || hasErrors(exportProblems(program, options)))
        return std::nullopt;
    return footprint(program, options);
}

/// By node: the bytes of the arena that are in use while it runs.
std::vector<std::int64_t> liveBytes(const Footprint& footprint, int nodes);

} // namespace binpoint
