#pragma once

#include "codegen/options/export_options.h"

/// The TFLite export: the model, and a header that holds it as a C array with the list of its operators.
namespace binpoint::tflite {

Problems exportProblems(const Program& program, const ExportOptions& options);

/// For a program without an error among its problems.
std::vector<OutputFile> exportFiles(const Program& program, const ExportOptions& options);

} // namespace binpoint::tflite
