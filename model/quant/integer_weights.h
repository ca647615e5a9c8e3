#pragma once

#include "model/quant/plan.h"
#include "model/quant/program.h"

namespace binpoint {

/// A Conv's or Dense's weights in the plan's formats. With `refined`, it takes what `auto` learnt: the weights rounded
/// with error feedback, and a bias that cancels the mean error of whichever rounding was used.
IntegerWeights integerWeights(const Calibration& calibration, const Plan& plan, NodeId id, bool refined);

/// The reals that the integers stand for.
Weights realWeights(const IntegerWeights& integers, const Shape& kernelShape, QFormat input);

} // namespace binpoint
