#pragma once

#include "model/graph/graph.h"
#include "model/passes/extent.h"

/// A mask hides scores from a softmax with minus infinity or a number such as -1e9. The float graph keeps that number,
/// but no fixed-point format holds both it and the scores. Each list goes by node.
namespace binpoint::passes {

/// The constants with a value that is large enough for a mask.
std::vector<bool> maskConstants(const Graph& graph);

/// The nodes that carry a source's values to a softmax by arithmetic and movement, and those sources.
std::vector<bool> maskPaths(const Graph& graph, const std::vector<bool>& sources);

/// Shrinks each mask to what hides scores of the measured size, with room to spare. With `levels`, all hidden scores
/// also get one value, as they do in float under a mask that dwarfs them. The nodes keep their places.
void limitMasks(Graph& graph, std::vector<bool> sources, const std::vector<Extent>& extents, bool levels);

} // namespace binpoint::passes
