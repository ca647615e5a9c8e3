#pragma once

#include "model/sim/simulator.h"

#include <algorithm>

namespace binpoint {

FloatSimulator::Kernel floatKernel(const Graph& graph, NodeId id);
FixedSimulator::Kernel fixedKernel(const Program& program, NodeId id);

/// The element that a Gather takes for an index.
inline int gatherIndex(double index, int length)
{
    const double fromStart = index < 0 ? index + length : index;
    return fromStart >= 0 ? static_cast<int>(std::min(fromStart, length - 1.0)) : 0;
}

} // namespace binpoint
