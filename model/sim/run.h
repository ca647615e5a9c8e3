#pragma once

#include "model/base/progress.h"
#include "model/program/program.h"

namespace binpoint {

/// The program's outputs for preprocessed samples, as reals, with the samples on axis 0. It uses all cores, except that
/// a stateful model takes the samples as successive calls.
std::vector<Array> run(const Program& program, const Dataset& samples, const Progress& progress = {});

/// How many threads may share the samples.
int workersFor(const Graph& graph);

/// Zeros in the shapes that run() gives. A model without a batch axis that is run once keeps its own shapes.
std::vector<Array> emptyOutputs(const Graph& graph, int samples);

} // namespace binpoint
