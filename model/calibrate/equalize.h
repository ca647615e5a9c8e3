#pragma once

#include "model/quant/calibration.h"

/// Equalization multiplies a tensor's channels by factors that the next layers' weights divide out again.
namespace binpoint {

/// Tensors that have to share their channels' factors: from the layers that make them to the layers that read them.
struct ChannelSpace {
    int channels = 0;
    std::vector<NodeId> tensors;
    std::vector<NodeId> readers;
};

/// Those that may be rescaled: none holds a model input or output or touches anything that the user has pinned.
std::vector<ChannelSpace> channelSpaces(const Graph& graph, const Choices& choices);

/// Moves each channel's range towards its tensor's: by the ratio of the two, to the power of the strength.
Graph withEvenChannels(Graph graph, const std::vector<ChannelSpace>& spaces,
                       const std::vector<TensorStatistics>& tensors, double strength);

/// Scales each space as a whole so that the range that suits its values best is a power of two.
Graph withFilledRanges(Graph graph, const std::vector<ChannelSpace>& spaces,
                       const std::vector<TensorStatistics>& tensors);

/// By node: whether another node has the same weights. They stay equal, so that an export stores them once.
std::vector<bool> sharesWeights(const Graph& graph);

} // namespace binpoint
