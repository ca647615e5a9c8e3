#pragma once

#include "model/quant/calibration.h"

namespace binpoint {

/// Measures the graph on preprocessed samples. The result does not depend on the number of threads.
Calibration calibrate(std::shared_ptr<const Graph> graph, const Dataset& samples, const Choices& choices,
                      const Progress& progress = {});

} // namespace binpoint
