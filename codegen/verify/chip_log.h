#pragma once

#include "codegen/options/export_options.h"

namespace binpoint {

struct LayerTime {
    NodeId node = 0;
    double cycles = 0;                     ///< on the chip, in a mean run
    std::optional<double> estimatedCycles; ///< on a board that has a model of time
};

/// What a serial log of a traced header says about the firmware.
struct LogVerdict {
    int layersCompared = 0;
    std::int64_t mismatches = 0;
    std::optional<NodeId> firstLayer; ///< the first that differs from the simulator
    int firstElement = 0;
    std::string finding;          ///< that layer and element, with both values; or that all agrees
    std::string cause;            ///< the usual cause that fits, and what to do; may be empty
    std::vector<LayerTime> times; ///< none unless the firmware counted its cycles

    bool passed() const { return mismatches == 0 && cause.empty(); }
};

/// Compares the trace lines of a log, whatever else it holds, with the simulator. Given the raw samples that the
/// firmware was meant to run, it checks the input too. Refuses a log that shows no fault but holds no whole run.
LogVerdict checkLog(const Program& program, const ExportOptions& options, std::string_view log,
                    const Dataset* samples = nullptr);

} // namespace binpoint
