#pragma once

#include "model/quant/calibration.h"

namespace binpoint {

/// Measures the graph on preprocessed samples, which only `keep` can do without. The result does not depend on the
/// number of threads.
Calibration calibrate(const std::shared_ptr<const Graph>& graph, const Dataset& samples, const Choices& choices,
                      const Progress& progress = {});

} // namespace binpoint
