#pragma once

#include "model/program/program.h"
#include "model/quant/plan.h"

namespace binpoint {

/// A Conv's or Dense's weights in the plan's formats. The refinement, which may be empty, gives the weights rounded
/// with error feedback, and lets the bias cancel the mean error of whichever rounding was used and the input's drift.
IntegerWeights integerWeights(const Node& node, const NodePlan& plan, QFormat input, const Refinement& refinement,
                              const std::vector<double>& inputDrift);

/// The reals that the integers stand for.
Weights realWeights(const IntegerWeights& integers, const Shape& kernelShape, QFormat input);

} // namespace binpoint
