#pragma once

#include "model/graph/graph.h"

#include <functional>

namespace binpoint {

/// What a model carries from one call to the next.

/// A Unary that changes nothing.
bool isPlainCopy(const Node& node);

/// For each CallState, the nodes that hold its very values: it, its next value, and what only moves them there, back to
/// the nodes that compute them. States that hand values to each other share a group. Ports belong to none.
std::vector<std::vector<NodeId>> stateGroups(const Graph& graph);

/// The nodes on a path from a CallState to its next value, in running order, with both ends. None if there is no path.
std::vector<NodeId> feedbackOf(const Graph& graph, NodeId state, const std::function<bool(const Node&)>& passes = {});

/// By node: whether it holds a sum that runs on from call to call with no curve to bound it, as an LSTM's c does.
std::vector<bool> accumulatingNodes(const Graph& graph);

} // namespace binpoint
