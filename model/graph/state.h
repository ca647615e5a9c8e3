#pragma once

#include "model/graph/graph.h"

namespace binpoint {

/// What a model carries from one call to the next.

/// A Unary that changes nothing.
bool isPlainCopy(const Node& node);

/// For each CallState, the nodes that hold its very values: it, its next value, and what only moves them there, back to
/// the nodes that compute them. States that hand values to each other share a group. Ports belong to none.
std::vector<std::vector<NodeId>> stateGroups(const Graph& graph);

/// The nodes on a path from a CallState to its next value, in running order, with both ends. None if there is no path.
std::vector<NodeId> feedbackOf(const Graph& graph, NodeId state);

} // namespace binpoint
