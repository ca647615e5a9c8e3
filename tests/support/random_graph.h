#pragma once

#include "model/data/dataset.h"
#include "model/program/program.h"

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

/// A deployed graph as a quantized file would hold it, with scales that fit 32 randomSamples of that seed.
Graph withRandomScales(Graph graph, unsigned seed);

/// Values of about unit size for each input, and valid indices for index inputs.
Dataset randomSamples(const Graph& graph, int count, unsigned seed);

/// The graph of that seed, deployed and calibrated on randomSamples, with random widths and with overrides that force
/// clipping and left shifts.
Program randomProgram(unsigned seed);

/// The graph of that seed with about half of its tensors in 32 bits.
Program randomLongProgram(unsigned seed);

Program randomStreamingProgram(unsigned seed);
Program randomProgramOverTime(unsigned seed, bool fromSound);

/// About half of its layers have 4-bit weights.
Program randomTallProgram(unsigned seed);

/// It keeps random scales. One in three also has layers that are pinned to Q formats.
Program randomKeptProgram(unsigned seed);

} // namespace binpoint::test
