#pragma once

#include <string>
#include <vector>

namespace binpoint {

/// The ONNX operators that the importer knows, sorted.
std::vector<std::string> supportedOnnxOperators();

} // namespace binpoint
