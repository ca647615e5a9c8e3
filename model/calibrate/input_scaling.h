#pragma once

#include "model/base/progress.h"
#include "model/data/dataset.h"
#include "model/quant/settings.h"

namespace binpoint {

/// Where no 16-bit format holds an input's raw values, such as pascals beside volts, moves the normalisation at the
/// model's start into that input's port. Gives nothing if no input needs it. A pinned input is left alone.
std::optional<Graph> withNormalisedInputs(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                                          const Overrides& overrides);

} // namespace binpoint
