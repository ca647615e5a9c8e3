#pragma once

#include "model/quant/calibration.h"

namespace binpoint {

/// The `auto` method: tries each technique on the samples, and calibrates with those that helped.
Calibration calibrateWithRefinements(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                                     const Choices& choices, const Progress& progress);

} // namespace binpoint
