#pragma once

#include "model/base/progress.h"
#include "model/calibrate/channel_spaces.h"
#include "model/data/dataset.h"

namespace binpoint {

/// By node: each layer's 4-bit weights, for a plan in which the others may have any width.
std::vector<Refinement> roundToNibblesAlone(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                                            bool channelShifts, const Progress& progress);

struct NibbleRounding {
    Graph graph; ///< with the spaces rescaled
    std::vector<Refinement> nibbles;
};

/// For a plan in which all have 4 bits. Each layer is fitted to make up for the errors of those before it. And as a
/// step that is a power of two seldom suits sixteen levels, each channel of a space gets the factor that is best for
/// it.
NibbleRounding roundToNibblesInTurn(const Calibration& calibration, const std::vector<ChannelSpace>& spaces,
                                    const Dataset& samples, bool channelShifts, const Progress& progress);

} // namespace binpoint
