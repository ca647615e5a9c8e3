#pragma once

#include "model/base/files.h"
#include "model/graph/graph.h"

namespace binpoint {

/// The graph's outputs as the kind of file that the path's ending names: .csv, .npy (the first output only) or .npz.
std::string outputFileBytes(const Path& path, const Graph& graph, std::vector<Array> outputs);

} // namespace binpoint
