#pragma once

#include "codegen/c/layout.h"
#include "codegen/c/memory/arena.h"
#include "codegen/c/stream/stream.h"

namespace binpoint::c {

/// One constant array, however many layers read it.
struct StoredArray {
    std::string role; ///< "weights"
    NodeId firstReader = 0;
    std::shared_ptr<const Numbers> numbers;
    int alignment = 1;
    std::int64_t offset = 0; ///< in the file of external weights
};

struct Push;

/// Every decision about a C export, before any of it is printed. Nodes are those of `laidOut`.
struct Blueprint {
    ExportOptions options;
    std::uint32_t planHash = 0;
    LaidOut laidOut;
    Schedule schedule;
    Arena arena;
    std::vector<StoredArray> arrays;
    std::int64_t arrayBytes = 0;                ///< of all arrays, with the gaps that align them
    std::map<NodeId, int> arrayOf;              ///< for each Constant node
    std::vector<std::vector<int>> kernelArrays; ///< by node: the array of each of its kernel's constants
    std::shared_ptr<const Push> push;           ///< null unless it streams

    const Program& program() const { return laidOut.program; }
    const Graph& graph() const { return *laidOut.program.graph; }
};

/// What a streaming export adds. Its memory lies behind that of a whole run, and its arrays are among that one's.
struct Push {
    Stream stream;
    Blueprint blueprint;
    std::int64_t counter = 0; ///< the offset of the number of hops so far
};

Blueprint makeBlueprint(const Program& program, const ExportOptions& options);

/// The schedules that a budget for RAM can choose among, the fastest first.
std::vector<SchedulePoint> scheduleCurve(const Program& program, const ExportOptions& options);

/// Each stage, and for each layer its kernel, its accesses, its memory and its cost.
std::string scheduleText(const Blueprint& blueprint);

} // namespace binpoint::c
