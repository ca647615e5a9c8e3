#pragma once

#include "model/graph/graph.h"

namespace binpoint {

using Attributes = std::vector<std::pair<std::string, std::string>>;

/// "DepthwiseConv"
std::string operationName(const Node& node);

/// "Conv 3x3 + ReLU6"
std::string summary(const Node& node);

/// The node's settings as text: stride, padding, axis and so on.
Attributes attributes(const Node& node);

/// Multiply-accumulates in one call, with the taps that fall on padding.
std::int64_t macs(const Graph& graph, NodeId id);
std::int64_t macs(const Graph& graph);

/// Weights, biases and the constants that the node reads.
std::int64_t parameterCount(const Graph& graph, NodeId id);
std::int64_t parameterCount(const Graph& graph);

} // namespace binpoint
