#pragma once

#include "model/data/dataset.h"

namespace binpoint {

/// Choosing as many samples as there is time for.

Dataset picked(const Dataset& samples, const std::vector<int>& indices);

/// At most `count` of the samples, evenly spread; the first ones for a stateful model.
Dataset thinned(const Dataset& samples, int count, const Graph& graph);

struct Split {
    Dataset most;
    Dataset rest;
};

/// Sets one of every so many samples apart; for a stateful model, as many from the end.
Split split(const Dataset& samples, int every, const Graph& graph);

/// Where there are enough samples, sets some apart that a calibration learns nothing but ranges from.
std::optional<Split> splitForVerdict(const Dataset& samples, const Graph& graph);

/// Roughly the time that one run of a node, or of the whole graph, takes, in multiply-accumulates.
double effort(const Graph& graph, NodeId id);
double effort(const Graph& graph);

} // namespace binpoint
