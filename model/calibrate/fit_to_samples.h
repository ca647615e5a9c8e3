#pragma once

#include "model/base/progress.h"
#include "model/data/dataset.h"
#include "model/graph/graph.h"

namespace binpoint {

/// The graph after the rewrites that need to know the tensors' ranges: masks are limited and dead channels dropped.
/// Each stays only if the samples' outputs do. It is the same object where nothing changes.
std::shared_ptr<const Graph> fittedToSamples(std::shared_ptr<const Graph> graph, const Dataset& samples,
                                             const Progress& progress = {});

/// Clamps each sum within a cell that runs far beyond the knee of its gate, so that its bits go to where they count.
std::shared_ptr<const Graph> withLimitedGates(std::shared_ptr<const Graph> graph, const Dataset& samples,
                                              const Progress& progress);

} // namespace binpoint
