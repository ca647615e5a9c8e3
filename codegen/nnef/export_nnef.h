#pragma once

#include "codegen/options/export_options.h"

/// The deployed graph as an NNEF 1.0 folder; a fixed-point one with integer tensor files and graph.quant.
namespace binpoint::nnef_export {

Problems exportProblems(const Program& program, const ExportOptions& options);
std::vector<OutputFile> exportFiles(const Program& program, const ExportOptions& options);

} // namespace binpoint::nnef_export
