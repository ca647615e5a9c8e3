#pragma once

#include "model/base/files.h"
#include "model/graph/graph.h"

namespace binpoint {

/// A name on each line, or all on one line with commas between them. A line may start with its class's number.
std::vector<std::string> parseClassNames(std::string_view bytes);

/// Refuses a file that has not one name for each class of the model's first output.
std::vector<std::string> readClassNames(const Path& path, const Graph& graph);

} // namespace binpoint
