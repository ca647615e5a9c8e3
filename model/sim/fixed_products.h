#pragma once

#include "model/sim/kernels.h"

namespace binpoint {

/// The kernel of a Conv or Dense. It picks vector instructions at run time where the processor has them.
FixedSimulator::Kernel fixedProductKernel(const Program& program, NodeId id);

} // namespace binpoint
