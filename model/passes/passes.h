#pragma once

#include "model/graph/graph.h"

#include <functional>

namespace binpoint {

/// Is shown the graph as it was imported, and then after each pass.
using PassObserver = std::function<void(std::string_view stage, const Graph&)>;

/// Turns an imported graph into the one that is quantized and exported. It computes the same outputs, within
/// rounding, for any input. Refuses weights and constants that are not finite, by layer.
Graph deploy(Graph graph, const PassObserver& observe = {});

} // namespace binpoint
