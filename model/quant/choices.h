#pragma once

#include "model/quant/plan.h"

namespace binpoint {

/// Refuses a name that matches no layer.
NodeId findLayer(const Graph& graph, const std::string& layer);

/// The choices with a layer's output pinned to a format, or with nothing, left to the method again.
/// Refuses a name that matches no layer.
Choices withOutputFormat(Choices choices, const Graph& graph, const std::string& layer, std::optional<QFormat> format);
Choices withWeightFormat(Choices choices, const Graph& graph, const std::string& layer, std::optional<QFormat> format);

/// Pins a node's weights with a format for each channel. Given the node's own plan, it changes no integer,
/// except that a file's scales give way to Q formats.
Choices withChannelFormats(Choices choices, const Graph& graph, NodeId id, const NodePlan& plan);

} // namespace binpoint
