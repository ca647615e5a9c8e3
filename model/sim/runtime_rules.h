#pragma once

#include "model/sim/simulator.h"

/// The rules of program.h that only other runtimes have.
namespace binpoint {

/// Null for a node with one of Binpoint's own rules.
FixedSimulator::Kernel runtimeRuleKernel(const Program& program, NodeId id);

/// The program's graph, in which each node has the operands that its rule reads.
std::shared_ptr<const Graph> graphWithRuleOperands(const Program& program);

} // namespace binpoint
