#pragma once

#include "model/quant/plan.h"

namespace binpoint {

/// Gives every layer's weights their formats, in a plan whose tensors have theirs.
void planWeights(const Calibration& calibration, const Choices& choices, Plan& plan);

} // namespace binpoint
