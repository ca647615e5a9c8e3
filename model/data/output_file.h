#pragma once

#include "model/base/files.h"
#include "model/data/numpy.h"
#include "model/graph/graph.h"

namespace binpoint {

/// The text as one cell, which no spreadsheet splits or runs as a formula.
std::string csvCell(std::string text);

/// One row per sample, with the arrays side by side. Several arrays get a header row, which tells them apart.
std::string csvBytes(const std::vector<NamedArray>& arrays);

/// The graph's outputs as the kind of file that the path's ending names: .csv, .npy (the first output only) or .npz.
std::string outputFileBytes(const Path& path, const Graph& graph, std::vector<Array> outputs);

} // namespace binpoint
