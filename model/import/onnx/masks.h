#pragma once

#include "model/import/onnx/call.h"

/// Attention hides scores by pushing them to minus infinity, or to a number such as -1e9. No fixed-point format holds
/// both that and the scores, so a softmax is given the scores and the mask apart.
namespace binpoint::onnx_import {

/// The mask that adding `addend` to `scores` stands for, if it is a constant of zeros and such numbers.
std::optional<MaskedScores> maskOfSum(Builder& builder, NodeId scores, NodeId addend);

/// The mask that a choice between two operands stands for, if one of them is such a number.
std::optional<MaskedScores> maskOfChoice(Builder& builder, NodeId condition, NodeId chosen, NodeId other);

/// The scores, with the hidden ones just far enough below the others for a softmax along the axis to ignore them.
NodeId loweredScores(Builder& builder, const MaskedScores& masked, int axis);

} // namespace binpoint::onnx_import
