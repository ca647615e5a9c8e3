#pragma once

#include "model/analysis/comparison.h"

namespace binpoint {

/// An output whose error keeps rising over successive calls.
struct Growth {
    int output = 0;
    double decibels = 0; ///< from the first quarter of the calls to the last
};

/// Nothing for a model without state, for a few calls, and where the error is still far too small to matter.
std::optional<Growth> errorGrowth(const Graph& graph, const Comparison& comparison);

} // namespace binpoint
