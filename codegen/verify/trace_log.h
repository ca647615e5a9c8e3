#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace binpoint::c {

/// One line that a header printed through its MODEL_TRACE_PRINT.
struct TraceLine {
    std::uint32_t planHash = 0;
    std::uint32_t layer = 0; ///< among Graph::layers
    std::uint32_t step = 0;
    std::uint32_t firstElement = 0;
    std::string bytes;
};

struct TraceLog {
    std::vector<TraceLine> lines;
    std::vector<TraceLine> timings; ///< their bytes are a layer's cycles, the highest first
    int damagedLines = 0;           ///< they begin like trace lines, but fail their check
};

/// Finds the trace lines, whatever stands before, between and after them.
TraceLog readTraceLog(std::string_view text);

} // namespace binpoint::c
