#pragma once

#include "codegen/c/blueprint.h"
#include "codegen/verify/machine.h"

#include <QTemporaryDir>

namespace binpoint::c {

/// A temporary folder in which an export is built into the harness of resources/boards, and run.
class Harness {
public:
    Harness(const Blueprint& blueprint, Machine machine, std::chrono::milliseconds patience);

    const Machine& machine() const { return m_machine; }
    /// "gcc 12.2"; empty for a compiler that is neither gcc nor clang.
    std::string compilerName(const Progress& progress) const;

    void build(bool traced, const Progress& progress) const;
    struct Run {
        Path output;                        ///< the file that the harness wrote
        std::optional<std::int64_t> cycles; ///< an estimate for the first sample
    };

    /// Runs the last build on the first `count` raw samples.
    Run run(const Dataset& samples, int count, const std::vector<Numbers>& hops, bool traced,
            const Progress& progress) const;
    /// Of the last build: all that its public functions need, but for the self-test.
    std::int64_t flashBytes(const Progress& progress) const;

private:
    /// Returns the tool's output. Refuses with `failure` and that output if the tool fails.
    std::string execute(const Command& command, const std::string& failure, const Heartbeat& heartbeat) const;
    std::string mainSource() const;
    void link(const Progress& progress) const;

    const Blueprint& m_blueprint;
    Machine m_machine;
    std::chrono::milliseconds m_patience;
    QTemporaryDir m_temporary;
    Path m_folder;
    std::string m_header;
    std::string m_implementation;
    std::string m_weights;
};

} // namespace binpoint::c
