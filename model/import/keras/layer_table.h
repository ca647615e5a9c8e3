#pragma once

#include "model/import/keras/call.h"

/// What Binpoint knows about each kind of Keras layer.
namespace binpoint::keras {

/// How many arrays of weights a layer has. The statistics come last, and training never counts them as trainable.
struct WeightCount {
    int learnt = 0;
    int statistics = 0;
};

enum class Mask {
    Own,  ///< the outputs carry the mask that the conversion gave them, which is usually none
    Kept, ///< the output carries its input's mask
    KeptSinceKeras3,
};

struct LayerRule {
    std::vector<std::string> names;
    Outputs (*convert)(Call&) = nullptr; ///< null for a cell or wrapper that its surroundings convert
    Mask mask = Mask::Own;
    WeightCount (*weights)(const QJsonObject& config) = nullptr;
};

using LayerRules = std::vector<LayerRule>;

LayerRules activationLayers();
LayerRules attentionLayers();
LayerRules convolutionLayers();
LayerRules coreLayers();
LayerRules mergingLayers();
LayerRules normalizationLayers();
LayerRules recurrentLayers();
LayerRules reshapingLayers();
LayerRules spectrogramLayers();
/// These go by Layer::function.
LayerRules arithmeticOperations();
LayerRules shapeOperations();

/// `Kernels` arrays, and a bias if the layer uses one; all that `Repeats` times.
template <int Kernels, int Repeats = 1>
WeightCount kernelsAndBias(const QJsonObject& config)
{
    return {(Kernels + (isSet(config["use_bias"], true) ? 1 : 0)) * Repeats};
}

inline WeightCount oneArray(const QJsonObject&)
{
    return {1};
}

/// Null for a layer that is not supported, and for inputs and models.
const LayerRule* findRule(const Layer& layer);

/// Every reason why the layer cannot be converted that shows without knowing its input.
std::vector<std::string> objections(const Layer& layer);

/// Adds the call's nodes, by the layer's rule.
Outputs convertLayer(Call& call);

/// TimeDistributed: [N, steps, ...] to [N * steps, ...], and the result for that back to the sequence's steps and mask.
Tensor stepsAsBatch(Builder& builder, const Tensor& sequence);
Tensor batchAsSteps(Builder& builder, const Tensor& result, const Tensor& sequence);

} // namespace binpoint::keras
