#pragma once

#include "model/analysis/diagnosis.h"

namespace binpoint {

/// Runs the float model once for each layer with only that layer quantized. The error is taken at the outputs, or with
/// `atLogits` before any final softmax. By node.
std::vector<CausedError> causedErrors(const Calibration& calibration, const Plan& plan, Method method,
                                      const Dataset& samples, bool atLogits, const Progress& progress);

/// A stand-in whose time grows only with the number of layers, not with its square: each error is taken at the layer
/// itself, as if it reached the outputs unchanged. It does not tell clipping from rounding.
std::vector<CausedError> localErrors(const Calibration& calibration, const Plan& plan, Method method,
                                     const Dataset& samples, const Progress& progress);

/// How many samples causedErrors can take in a few seconds.
int affordableSamples(const Graph& graph);

} // namespace binpoint
