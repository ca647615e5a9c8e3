#pragma once

#include "model/graph/graph.h"

namespace binpoint {

/// The first rule that the graph breaks, with the node and the values at fault; nothing if it is sound. It trusts no
/// index or shape, so it also serves for graphs that were read from a file.
std::optional<std::string> graphFault(const Graph& graph);

} // namespace binpoint
