#pragma once

#include "model/sim/simulator.h"

namespace binpoint::nnom {

/// Computes what NNoM's portable backend does. Nodes where that is the native arithmetic keep their native kernels.
FixedSimulator simulator(const Program& program);

} // namespace binpoint::nnom
