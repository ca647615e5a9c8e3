#pragma once

#include "model/graph/graph.h"

namespace binpoint {

/// Ranges that follow from a graph's arithmetic and its file's scales alone, without any samples.

struct Interval {
    double low = -unbounded;
    double high = unbounded;

    bool isFinite() const { return low > -unbounded && high < unbounded; }
    bool operator==(const Interval&) const = default;
};

struct PossibleRange {
    /// No input can take the node outside it, or else its readers treat all that lies beyond it alike.
    Interval values;
    bool isLoose = false; ///< it is the worst case of a long sum, far from usual values
};

/// By node.
std::vector<PossibleRange> possibleRanges(const Graph& graph);

} // namespace binpoint
