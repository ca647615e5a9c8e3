#pragma once

#include "codegen/options/export_options.h"
#include "model/base/progress.h"

#include <chrono>

namespace binpoint {

struct LayerVerdict {
    NodeId node = 0;
    std::int64_t mismatches = 0;
    std::optional<std::int64_t> instructions; ///< on an emulated core
};

struct Verification {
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
    std::optional<std::int64_t> pushInstructions; ///< of the longest push, where it streams on such a core
                                                  /// Estimates for one run, on a board that has a model of time.
    std::optional<std::int64_t> cycles;
    std::optional<double> microseconds;
    std::vector<LayerVerdict> layers;

    bool passed() const { return mismatches == 0 && selfTestPassed; }
};

/// Compiles the C export for its target, runs it, and compares every layer with the simulator: exactly in fixed point,
/// within a tolerance in float. The samples are raw, before preprocessing; without any, it makes up seeded ones.
/// Refuses, naming the Debian package, when a tool is missing.
Verification verify(const Program& program, const ExportOptions& options, const Dataset* samples = nullptr,
                    const Progress& progress = {});

/// Only compiles the export, for the `flashBytes` that verify() would report.
std::int64_t compiledFlashBytes(const Program& program, const ExportOptions& options, const Progress& progress = {});

/// How to build and run an export, where the defaults will not do.
struct VerifySettings {
    explicit VerifySettings() = default; // so that `{}` for the samples is never taken for settings

    /// The Cortex-M core to emulate, or any other target for this computer. Unset: the export's own target.
    std::optional<Target> machine;
    /// The command that compiles the export. Empty: arm-none-eabi-gcc, or on this computer $CC, or else cc.
    std::vector<std::string> compiler;
    /// These follow the default flags, and on this computer $CFLAGS too.
    std::vector<std::string> flags;
    /// On this computer: a command that runs the program, such as qemu-aarch64 for a cross compiler's.
    std::vector<std::string> launcher;
    /// Whether to build a second time, without the trace, for the figures of flash, instructions and stack.
    bool measure = true;
    /// A tool is stopped when it shows no sign of life for this long. Large models get more.
    std::chrono::milliseconds patience = std::chrono::seconds(120);
};

Verification verify(const Program& program, const ExportOptions& options, const VerifySettings& settings,
                    const Dataset* samples = nullptr, const Progress& progress = {});

} // namespace binpoint
