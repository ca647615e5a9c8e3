#pragma once

#include "model/quant/calibration.h"

namespace binpoint {

/// Tensors that have to share their channels' factors: from the layers that make them to the layers that read them.
struct ChannelSpace {
    int channels = 0; ///< 1 where a curve, or a layer that moves channels about, allows only one factor for all
    std::vector<NodeId> tensors;
    std::vector<NodeId> makers; ///< the layers whose weights, scale or curve apply the factors, and added constants
    std::vector<NodeId> readers;
};

/// Those that may be rescaled: none holds a model input or output or touches anything that the user has pinned.
std::vector<ChannelSpace> channelSpaces(const Graph& graph, const Choices& choices);

/// By node: whether another node has the same weights. They stay equal, so that an export stores them once.
std::vector<bool> sharesWeights(const Graph& graph);

} // namespace binpoint
