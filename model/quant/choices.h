#pragma once

#include "model/graph/graph.h"
#include "model/quant/settings.h"

namespace binpoint {

/// The choices with a layer's output pinned to a format, or with nothing, left to the method again.
/// Refuses a name that matches no layer.
Choices withOutputFormat(Choices choices, const Graph& graph, const std::string& layer, std::optional<QFormat> format);
Choices withWeightFormat(Choices choices, const Graph& graph, const std::string& layer, std::optional<QFormat> format);

} // namespace binpoint
