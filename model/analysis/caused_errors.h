#pragma once

#include "model/analysis/diagnosis.h"

namespace binpoint {

/// Runs the float model once for each layer with only that layer quantized. The error is taken at the outputs, or with
/// `atLogits` before any final softmax. By node.
std::vector<CausedError> causedErrors(const Calibration& calibration, const Plan& plan, Method method,
                                      const Dataset& samples, bool atLogits, const Progress& progress);

/// How many samples causedErrors can take in a few seconds.
int affordableSamples(const Graph& graph);

} // namespace binpoint
