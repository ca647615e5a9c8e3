#pragma once

#include "model/quant/calibration.h"

namespace binpoint {

/// What lies under a Conv's or Dense's weights. Both lists are laid out [groups][depth], the rows one after another.
struct LayerInputs {
    std::vector<float> mean; ///< over every position of every sample
    std::vector<float> rows; ///< enough positions to estimate how the inputs vary together
};

/// By node; empty for nodes without weights. Being thorough keeps up to four times the rows.
std::vector<LayerInputs> observeLayerInputs(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                                            const Progress& progress, bool isThorough = false);

} // namespace binpoint
