#pragma once

#include "model/graph/graph.h"

/// What a model's outputs say about its purpose.
namespace binpoint {

/// A softmax or a sigmoid.
bool givesProbabilities(const Node& node);

/// The output as [outer, classes, inner], were it to score classes. A plain vector has one place.
/// Of an output of indices, it is that of the scores behind them.
AxisSplit classLayout(const Graph& graph, const Port& output);

/// The first output, or where that holds the values of a TopK, the one with their indices.
int decidingOutput(const Graph& graph);

/// How many classes the first output scores at each place. One score tells two apart.
int namedClassCount(const Graph& graph);

/// Whether the first output has the first input's shape, and too many elements for that to be chance.
bool mirrorsItsInput(const Graph& graph);

} // namespace binpoint
