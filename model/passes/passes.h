#pragma once

#include "model/graph/graph.h"

namespace binpoint {

/// Turns an imported graph into the one that is quantized and exported. It computes the same outputs, within
/// rounding, for any input. Refuses weights and constants that are not finite, by layer.
Graph deploy(Graph graph);

} // namespace binpoint
