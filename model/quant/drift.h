#pragma once

#include "model/quant/plan.h"

/// Rounding does not always average out: ties go up, a channel may rest on one value, and clipping only ever takes
/// away. A tensor's mean error is its drift, and the next layer's bias can cancel it.
namespace binpoint {

/// By node: each channel's drift under this plan, repeating along the last axis. None is empty.
std::vector<std::vector<double>> driftOf(const Calibration& calibration, const Plan& plan);

} // namespace binpoint
