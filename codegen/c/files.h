#pragma once

#include "codegen/c/blueprint.h"

namespace binpoint::c {

Problems exportProblems(const Program& program, const ExportOptions& options);

/// The header; then with `split` the source file; then with external weights their file.
std::vector<OutputFile> printFiles(const Blueprint& blueprint);

} // namespace binpoint::c
