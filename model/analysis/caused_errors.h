#pragma once

#include "model/analysis/diagnosis.h"

namespace binpoint {

struct ErrorQuery {
    bool atLogits = false;   ///< take the error before any final softmax
    bool splits = true;      ///< also tell clipping from rounding, and simulate the total
    std::vector<bool> nodes; ///< those to try, constants too; by default every layer
};

/// Runs the float model once for each layer with only that layer quantized. The errors of the outputs' parts add up,
/// each as a share of its own signal. A model with state takes the samples as successive calls. By node.
std::vector<CausedError> causedErrors(const Calibration& calibration, const Plan& plan, Method method,
                                      const Dataset& samples, const ErrorQuery& query, const Progress& progress);

/// Beyond this many layers, causedErrors takes each error at its own layer, and does not tell clipping from rounding.
inline constexpr std::size_t mostFollowedLayers = 1000;

/// How many samples causedErrors can take with so much effort, which by default is a few seconds.
int affordableSamples(const Graph& graph, const ErrorQuery& query = {}, double budget = 6e10);

} // namespace binpoint
