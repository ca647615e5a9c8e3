#pragma once

#include "model/import/keras/layer.h"

#include <set>

/// The options that no conversion reads: which are harmless, and which are supported with some values only.
namespace binpoint::keras {

/// A reason for each setting of the layer that has a value which is not supported.
std::vector<std::string> unsupportedValues(const Layer& layer);

/// Refuses the first of the layer's settings or keywords that is not None, not read and not harmless.
void refuseUnreadOptions(const Layer& layer, const QJsonObject& options, const std::set<QString>& read);

/// Refuses a call that keeps the layer, or one inside it, in training.
void refuseTraining(const Layer& layer, const Arguments& arguments);

} // namespace binpoint::keras
