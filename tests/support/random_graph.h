#pragma once

#include "model/data/dataset.h"
#include "model/graph/graph.h"

namespace binpoint::test {

/// A small graph as an importer would leave it, with odd sizes and any of the graph's operations.
Graph randomGraph(unsigned seed);

/// The like, with layers whose scales span float32's range, and with masks.
Graph randomExtremeGraph(unsigned seed);

/// The like, with channels, offsets and powers that 8 bits cannot hold.
Graph randomBadlyScaledGraph(unsigned seed);

/// The like, with caches and running sums that last from call to call, and with rankings.
Graph randomStreamingGraph(unsigned seed);

/// The like, with a long axis of time, which may be that of a spectrum of any kind.
Graph randomGraphOverTime(unsigned seed, bool fromSound);

/// The like, with pictures that are tall enough to be worth fusing by rows, and with residual blocks.
Graph randomTallGraph(unsigned seed);

/// Noise of 16 bits, from clipping down to the last bit.
Dataset randomSounds(const Graph& graph, int count, unsigned seed);

/// Values of about unit size for each input, and valid indices for index inputs.
Dataset randomSamples(const Graph& graph, int count, unsigned seed);

} // namespace binpoint::test
