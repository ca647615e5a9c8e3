#pragma once

#include "codegen/nnom/network.h"
#include "model/program/program.h"
#include "model/quant/profiles/nnom_cell.h"

namespace binpoint::nnom {

/// The cell's output for each step of x, or for the step that runs last.
Tensor recurrentLayer(Network& network, const Tensor& x, const Program& program, const WholeCell& cell, bool sequence);

} // namespace binpoint::nnom
