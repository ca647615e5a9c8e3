#pragma once

#include "model/analysis/fidelity.h"
#include "model/analysis/task.h"

namespace binpoint {

/// All that a task is inferred from and measured on.
struct Evidence {
    const Graph& graph;
    const OutputParts& parts;
    const Dataset& samples; ///< preprocessed; the comparison may cover only the first of them
    const Comparison& comparison;

    const Node& output() const { return graph[graph.outputs[0].node]; }
    std::size_t targetsEach() const { return samples.targets.size() / samples.count; }
    /// Whether the data has a value for each element of the first output.
    bool hasValueTargets() const { return targetsEach() == static_cast<std::size_t>(output().size()); }
};

} // namespace binpoint
