#pragma once

#include "codegen/options/export_options.h"

namespace binpoint::arduino {

Problems exportProblems(const Program& program, const ExportOptions& options);
/// The C export in a library's folder, with an example sketch.
std::vector<OutputFile> exportFiles(const Program& program, const ExportOptions& options);

} // namespace binpoint::arduino
