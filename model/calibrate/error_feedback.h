#pragma once

#include "model/calibrate/layer_inputs.h"

namespace binpoint {

/// Rounds a layer's weights to 4 or 8 bits one at a time, and lets those still to come make up for each error, as far
/// as their inputs vary together with its input. With a shift per channel, a channel gets one more fraction bit where
/// the others make up for the few weights that then saturate.
Refinement roundWithErrorFeedback(const Node& node, const LayerInputs& inputs, int bits, bool channelShifts);

} // namespace binpoint
