#pragma once

#include "model/base/files.h"

/// ONNX files that the window's tests and benchmark make for themselves.
namespace binpoint::test {

/// From a graph in ONNX's text syntax.
void writeOnnxModel(const Path& path, const std::string& graph);

/// Residual blocks, with about so many nodes in all.
void writeDeepModel(const Path& path, int nodes);

/// Changes a model's weights a little, as more training would.
void retrain(const Path& path);

} // namespace binpoint::test
