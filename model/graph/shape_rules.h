#pragma once

#include "model/graph/graph.h"

namespace binpoint {

/// The shape that the node's operation gives for its operands. Refuses operands and settings that do not fit together,
/// and results past the limits, so that no later stage has to check them.
Shape resultShape(const Graph& graph, const Node& node);

/// Refuses a shape that is empty or past the limits.
void checkShape(const Shape& shape);

/// Refuses a length past the limit for tensors.
int checkedLength(std::int64_t length);

} // namespace binpoint
