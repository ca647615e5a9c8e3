#pragma once

#include "model/calibrate/layer_inputs.h"

namespace binpoint {

/// Rounds a layer's weights to 4 or 8 bits one at a time, and lets those still to come make up for each error, as far
/// as their inputs vary together with its input. With a shift per channel, a channel gets one more fraction bit where
/// the others make up for the few weights that then saturate.
Refinement roundWithErrorFeedback(const Node& node, const LayerInputs& inputs, int bits, bool channelShifts);

/// Changes the weights so that the noisy inputs give as nearly as they can what the clean ones gave, means apart.
void makeUpForInputs(Node& node, const LayerInputs& clean, const LayerInputs& noisy);

/// [channels][factors]: the variance of the error that rounding to 4 bits leaves in a channel, if its weights are
/// multiplied by the factor, and its result is divided by it again.
std::vector<std::vector<double>> nibbleNoise(const Node& node, const LayerInputs& inputs,
                                             const std::vector<float>& factors);

} // namespace binpoint
