#pragma once

#include "codegen/options/export_options.h"

/// The deployed graph as an ONNX model; a fixed-point one with QuantizeLinear and DequantizeLinear pairs.
namespace binpoint::onnx_export {

Problems exportProblems(const Program& program, const ExportOptions& options);
std::vector<OutputFile> exportFiles(const Program& program, const ExportOptions& options);

} // namespace binpoint::onnx_export
