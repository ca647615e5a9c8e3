#pragma once

#include "codegen/report/report.h"

/// The parts of the report that have a file of their own. Each gives markup, with its heading.
namespace binpoint {

/// What the firmware's author needs: the inputs, the outputs and the calls.
std::string interfaceSection(const Program& program, const ExportOptions& options);

/// The hashes, the settings and the commands.
std::string reproductionSection(const ReportSubject& subject, const Program& program);

} // namespace binpoint
