#pragma once

#include "model/base/progress.h"
#include "model/data/dataset.h"
#include "model/quant/calibration.h"

namespace binpoint {

/// The `keep` method. The preprocessed samples may be none. They give the histograms, and the formats of tensors that
/// the file has no scale for. Refuses such a tensor if there are none, and nothing else bounds it.
Calibration calibrateByKeeping(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                               const Progress& progress);

} // namespace binpoint
