#pragma once

#include "codegen/c/kernels/kernel.h"
#include "codegen/c/schedule/sharing.h"

namespace binpoint::c {

/// Nodes that run one after another: once, or for each step of a loop.
struct Stage {
    std::vector<NodeId> nodes;
    std::optional<int> steps;
};

/// How a Program is computed: in which order, by which kernels, and which tensors share memory. It never changes an
/// integer. The memory planner, the estimates and the printer all read it.
struct Schedule {
    Optimize optimize = Optimize::Speed;
    std::vector<Stage> stages;   ///< they hold every node once
    std::vector<Home> homes;     ///< by node
    std::vector<Kernel> kernels; ///< by node

    /// The nodes of all stages.
    std::vector<NodeId> order() const;
    Layer layer(const Program& program, NodeId id) const;
};

/// See shareMemory() for `joinConcats`.
Schedule makeSchedule(const Program& program, const ExportOptions& options, bool joinConcats);

} // namespace binpoint::c
