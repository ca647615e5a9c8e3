#pragma once

#include "model/graph/graph.h"

namespace binpoint {

/// One line for a node: `%3 = Conv(%2) 1x8x8x4 "conv1" {window: 3x3; ...}`.
std::string nodeText(const Graph& graph, NodeId id);

/// The ports, the loops and a line for each node. It is for reading and for diffs, and is never parsed.
std::string graphText(const Graph& graph);

} // namespace binpoint
