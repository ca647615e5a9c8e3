#pragma once

#include "codegen/c/kernel_sets/kernel_set.h"
#include "codegen/c/kernels/kernel.h"
#include "codegen/c/schedule/fusion.h"
#include "codegen/c/schedule/sharing.h"

namespace binpoint::c {

/// Nodes that run one after another: once, for each step of a loop, or for each tick of a fusion.
struct Stage {
    std::vector<NodeId> nodes;
    std::optional<int> steps;
    std::optional<Fusion> fusion;
};

/// How one node's kernel is asked for.
struct Manner {
    Optimize optimize = Optimize::Speed;
    bool byRows = false;
    std::shared_ptr<const Program> oneRow; ///< what the kernel of a pointwise node sees then
};

/// How a Program is computed: in which order, by which kernels, and which tensors share memory. It never changes an
/// integer. The memory planner, the estimates and the printer all read it.
struct Schedule {
    std::vector<Stage> stages;   ///< they hold every node once
    std::vector<Home> homes;     ///< by node
    std::vector<Manner> manners; ///< by node
    std::vector<Kernel> kernels; ///< by node

    /// The nodes of all stages.
    std::vector<NodeId> order() const;
    Layer layer(const Program& program, NodeId id) const;
    /// Null unless the node is a member of one.
    const Fusion* fusionOf(NodeId id) const;
};

/// A run of nodes that a schedule treats alike.
struct Segment {
    NodeId first = 0;
    NodeId last = 0;
    bool isFused = false;
    bool isLean = false; ///< its kernels favour size, and so need less scratch

    bool operator==(const Segment&) const = default;
};

/// Makes the schedules that share memory in one way, and keeps the kernels that they have in common.
class Scheduler {
public:
    /// See shareMemory() for `sharing` and `joinConcats`.
    Scheduler(const Program& program, const ExportOptions& options, Optimize sharing, bool joinConcats);
    Scheduler(const Scheduler&) = delete;

    const std::vector<Home>& homes() const { return m_homes; }
    const Fuser& fuser() const { return m_fuser; }
    const Kernel& kernel(NodeId id, const Segment& segment) { return choiceFor(id, segment).second; }
    /// Nodes outside the segments are neither fused nor lean.
    Schedule schedule(const std::vector<Segment>& segments);

private:
    const std::pair<Manner, Kernel>& choiceFor(NodeId id, const Segment& segment);

    const Program& m_program;
    KernelSet m_kernelSet;
    bool m_isAllLean;
    std::vector<Home> m_homes;
    Fuser m_fuser;
    std::map<std::tuple<NodeId, bool, bool>, std::pair<Manner, Kernel>> m_choices;
};

} // namespace binpoint::c
