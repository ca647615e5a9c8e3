#pragma once

#include <string>
#include <vector>

/// What each importer's tables hold, in alphabetical order.
namespace binpoint {

std::vector<std::string> supportedOnnxOperators();
std::vector<std::string> supportedKerasLayers();
/// The functions of keras.ops and TensorFlow that a model may apply to its tensors.
std::vector<std::string> supportedKerasOperations();
std::vector<std::string> supportedKerasActivations();
std::vector<std::string> supportedTfliteOperators();

} // namespace binpoint
