#pragma once

#include "codegen/options/export_options.h"
#include "model/analysis/diagnosis.h"
#include "model/verdict/verdict.h"

namespace binpoint {

/// One self-contained page with a calibrated project's figures, graph, formats, errors and memory.
/// Without a diagnosis, it leaves out the error that each layer causes.
std::string htmlReport(const Project& project, const Outcome& outcome, const Verdict& verdict,
                       const Diagnosis* diagnosis, const ExportOptions& options);

} // namespace binpoint
