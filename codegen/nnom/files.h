#pragma once

#include "codegen/options/export_options.h"

namespace binpoint::nnom {

Problems exportProblems(const Program& program, const ExportOptions& options);

/// weights.h and .shift_list, for a program whose problems hold no error.
std::vector<OutputFile> exportFiles(const Program& program, const ExportOptions& options);

} // namespace binpoint::nnom
