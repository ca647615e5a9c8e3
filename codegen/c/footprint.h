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

/// Layers that take turns row by row.
struct FusedRun {
    NodeId first = 0;
    NodeId last = 0;
};

struct SchedulePoint {
    std::int64_t arenaBytes = 0;
    double cycles = 0; ///< an estimate; without a model of the board's time, good only for ratios
};

/// The memory and the time that a C export needs, known without a compiler.
struct Footprint {
    std::int64_t arenaBytes = 0; ///< exact
    std::int64_t flashBytes = 0; ///< the exact constants, plus an estimate of the code at -O2 that tends high
    std::vector<std::int64_t> constantBytes; ///< by node
    std::vector<ArenaBuffer> buffers;
    std::vector<FusedRun> fusedRuns;
    /// Estimates for one run, on a board that has a model of time.
    std::optional<double> microseconds;
    std::vector<double> layerMicroseconds; ///< by node
};

/// Quick enough to call after every edit.
Footprint footprint(const Program& program, const ExportOptions& options);

/// By node: the bytes of the arena that are in use while it runs.
std::vector<std::int64_t> liveBytes(const Footprint& footprint, int nodes);

} // namespace binpoint
