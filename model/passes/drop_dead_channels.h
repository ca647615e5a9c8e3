#pragma once

#include "model/graph/graph.h"
#include "model/passes/extent.h"

namespace binpoint::passes {

/// Whether some channel's weights have withered beside the others'. Only the tensors' ranges can show it to be dead.
bool hasWitheredChannels(const Graph& graph);

/// Removes the withered channels whose effect on the next layer stays below float32's rounding for any tensor within
/// a few times its measured range. The extents go by node, and the nodes keep their places.
void dropDeadChannels(Graph& graph, const std::vector<Extent>& extents);

} // namespace binpoint::passes
