#pragma once

#include "model/passes/editor.h"

namespace binpoint::passes {

/// The variance of x over some axes plus an epsilon, or if not centred, its mean square plus that.
struct Variance {
    NodeId x = 0;
    op::Normalize normalize;
    std::vector<NodeId> members; ///< the nodes that spell it out
};

/// Knows mean(x^2), mean((x - mean(x))^2) and mean(x^2) - mean(x)^2.
std::optional<Variance> varianceAt(const Editor& editor, NodeId id);

/// Whether the node is the mean of x over these axes, in the shape that broadcasts against x.
bool isMeanOf(const Editor& editor, NodeId id, NodeId x, AxisRange axes);

} // namespace binpoint::passes
