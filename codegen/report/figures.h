#pragma once

#include "codegen/c/footprint.h"
#include "model/charts/chart.h"
#include "model/layout/diagram.h"
#include "model/quant/plan.h"

namespace binpoint {

/// About that of the figures' text, for telling what fits.
inline constexpr double letterWidth = 6.4;

/// A laid-out diagram as inline SVG, with each tensor's shape and format.
std::string diagramSvg(const Diagram& diagram, const Plan& plan);

/// On linear axes, as inline SVG.
std::string chartSvg(const Chart& chart);

/// The arena's buffers by address and execution step, as inline SVG.
std::string arenaSvg(const Footprint& footprint, const Graph& graph);

} // namespace binpoint
