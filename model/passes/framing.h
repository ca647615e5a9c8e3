#pragma once

#include "model/graph/graph.h"

namespace binpoint::passes {

/// If the node is a Spectrum whose operand is only cut, padded and weighted from one row of samples, lets it read that
/// row itself. Gives whether it did.
bool absorbFraming(Graph& graph, NodeId id);

} // namespace binpoint::passes
