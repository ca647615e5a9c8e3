#pragma once

#include "model/quant/calibration.h"

namespace binpoint {

/// By node: each channel's mean error in each of the tensor's candidate formats, [candidates][channels]. They hold
/// only for those candidates, so measure them again whenever the tensors' statistics are replaced.
std::vector<std::vector<float>> measureMeanErrors(const Calibration& calibration, const Dataset& samples,
                                                  const Progress& progress);

} // namespace binpoint
