#pragma once

#include "app/cli/loading.h"

namespace binpoint::cli {

/// A line of CSV for each number that the layer stores: as deployed, or as its file has it.
void showWeights(const Loaded& loaded, const std::string& layer, bool asSaved);

} // namespace binpoint::cli
