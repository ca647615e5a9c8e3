#pragma once

#include "model/sim/simulator.h"

namespace binpoint {

FloatSimulator::Kernel floatSpectrumKernel(const Graph& graph, NodeId id);
FixedSimulator::Kernel fixedSpectrumKernel(const Program& program, NodeId id);

} // namespace binpoint
