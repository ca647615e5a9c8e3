#pragma once

#include "model/graph/graph.h"

namespace binpoint {

struct DeployOptions {
    bool dropDeadChannels = true;
};

/// Turns an imported graph into the one that is quantized and exported. It computes the same outputs.
/// Refuses weights and constants that are not finite, by layer.
Graph deploy(Graph graph, const DeployOptions& options = {});

} // namespace binpoint
