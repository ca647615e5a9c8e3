#pragma once

#include "model/import/keras/call.h"

/// Activations, as a layer's "activation" option gives them: by name, as a saved function, or as a layer.
namespace binpoint::keras {

std::string activationName(const QJsonValue& activation);
bool isSupportedActivation(const QJsonValue& activation);

NodeId activate(const Call& call, NodeId x, const QJsonValue& activation);

/// Applies the layer's own "activation" option.
NodeId activate(const Call& call, NodeId x);

/// Refuses an activation that is not one plain curve.
Curve activationCurve(const QJsonValue& activation, bool keras3);

/// The option "axis" of a softmax. None means all axes to Keras 3, and the last to Keras 2.
std::vector<int> softmaxAxes(const Call& call);

/// Refuses axes with a gap between them.
AxisRange neighbouringAxes(const std::vector<int>& axes);

/// Softmax over the axes, leaving out the elements where the mask is 0. Where that is all of them, each gets one share.
NodeId maskedSoftmax(Builder& builder, NodeId x, const std::vector<int>& axes, std::optional<NodeId> mask);

} // namespace binpoint::keras
