#pragma once

#include "codegen/export.h"
#include "model/base/progress.h"

namespace binpoint {

struct LayerVerdict {
    NodeId node = 0;
    std::int64_t mismatches = 0;
    std::optional<std::int64_t> instructions; ///< on an emulated core
};

struct Verdict {
    std::string ranOn; ///< "this computer (gcc 12.2)", "an emulated Cortex-M4"
    int samples = 0;
    std::int64_t valuesCompared = 0;
    std::int64_t mismatches = 0;
    std::string firstMismatch; ///< names the sample, layer and element, with both values
    bool selfTestPassed = false;
    std::int64_t flashBytes = 0; ///< code and constants, without the self-test
    std::int64_t arenaBytes = 0;
    std::optional<std::int64_t> instructions; ///< of one run, on an emulated core
    std::optional<std::int64_t> stackBytes;
    std::vector<LayerVerdict> layers;

    bool passed() const { return mismatches == 0 && selfTestPassed; }
};

/// Compiles the C export for its target, runs it, and compares every layer with the simulator: exactly in fixed point,
/// within a tolerance in float. The samples are raw, before preprocessing; without any, it makes up seeded ones.
/// Refuses, naming the Debian package, when a tool is missing.
Verdict verify(const Program& program, const ExportOptions& options, const Dataset* samples = nullptr,
               const Progress& progress = {});

} // namespace binpoint
