#pragma once

#include "model/program/program.h"
#include "tests/support/random_graph.h"

namespace binpoint::test {

/// A deployed graph as a quantized file would hold it, with scales that fit 32 randomSamples of that seed.
Graph withRandomScales(Graph graph, unsigned seed);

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
