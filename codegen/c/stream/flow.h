#pragma once

#include "model/base/error.h"
#include "model/graph/graph.h"

namespace binpoint::c {

/// How a tensor changes when the window moves on by a hop.
struct Flow {
    int axis = 0;
    int hop = 0; ///< in its own rows
    /// The rows from here up to there owe nothing to padding, so they only move.
    int steadyFrom = 0;
    int steadyTo = 0;
    WindowAxis window; ///< over its operands' rows
};

struct Flows {
    std::vector<std::optional<Flow>> byNode; ///< none for what is computed again as a whole
    Problems notices;                        ///< where that begins, and why
};

/// Refuses a model without one input that has a time axis, and a hop that is longer than that axis.
Flows flowsOf(const Graph& graph, int hop);

inline int spanOf(const WindowAxis& window)
{
    return (window.size - 1) * window.dilation + 1;
}

} // namespace binpoint::c
