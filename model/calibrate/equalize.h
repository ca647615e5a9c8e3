#pragma once

#include "model/calibrate/channel_spaces.h"

/// Equalization multiplies a tensor's channels by factors that the next layers divide out again.
namespace binpoint {

/// The factors are by channel of the space.
void rescaleChannels(Graph& graph, const ChannelSpace& space, const std::vector<float>& factors);

/// Moves each channel's range towards its tensor's: by the ratio of the two, to the power of the strength.
Graph withEvenChannels(Graph graph, const std::vector<ChannelSpace>& spaces,
                       const std::vector<TensorStatistics>& tensors, double strength);

/// Lifts each rectifier that dips only a little below 0, so that its result needs no sign, where the next layers'
/// biases can take that out again. Gives whether there was one.
bool liftRectifiers(Graph& graph, const std::vector<ChannelSpace>& spaces,
                    const std::vector<TensorStatistics>& tensors);

/// Scales each space as a whole so that the range that suits its values best is a power of two.
Graph withFilledRanges(Graph graph, const std::vector<ChannelSpace>& spaces,
                       const std::vector<TensorStatistics>& tensors);

} // namespace binpoint
