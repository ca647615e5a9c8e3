#pragma once

#include "codegen/c/footprint.h"
#include "model/layout/diagram.h"
#include "model/quant/plan.h"

namespace binpoint {

/// A laid-out diagram as inline SVG, with each tensor's shape and format.
std::string diagramSvg(const Diagram& diagram, const Plan& plan);

/// The arena's buffers by address and execution step, as inline SVG.
std::string arenaSvg(const Footprint& footprint, const Graph& graph);

} // namespace binpoint
