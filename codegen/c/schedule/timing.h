#pragma once

#include "codegen/c/schedule/schedule.h"

namespace binpoint::c {

/// An estimate of the cycles that a node takes in one run. `member` is null unless it is fused.
double cyclesOf(const Program& program, NodeId id, const Kernel& kernel, const Fusion::Member* member,
                const ExportOptions& options);

/// The same, by node.
std::vector<double> cyclesByNode(const Program& program, const Schedule& schedule, const ExportOptions& options);

} // namespace binpoint::c
