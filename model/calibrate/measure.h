#pragma once

#include "model/quant/calibration.h"
#include "model/sim/simulator.h"

namespace binpoint {

/// The samples fall into this many shards whatever the number of threads, so that sums kept by shard do too.
inline constexpr int shardCount = 16;

struct Visit {
    int worker = 0;
    int shard = 0;
    int sample = 0;
};

/// Runs the float graph on every sample and shows each node's values to the visitor. A shard's samples come in order,
/// on one worker.
void visitTensors(const std::shared_ptr<const Graph>& graph, const Dataset& samples, const Progress& progress,
                  const std::function<void(const Visit&, NodeId, std::span<const float>)>& visitor);

/// Every tensor's channel ranges, and an empty histogram that covers them. Refuses, naming the layer and the sample,
/// a value that is not finite.
std::vector<TensorStatistics> measureRanges(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                                            const Progress& progress);

/// The ranges, the histograms and the candidates' scores.
std::vector<TensorStatistics> measureTensors(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                                             const Progress& progress);

} // namespace binpoint
