#include "codegen/export.h"

#include "codegen/c/files.h"

namespace binpoint {

Problems exportProblems(const Program& program, const ExportOptions& options)
{
    if (options.format == ExportFormat::C)
        return c::exportProblems(program, options);
    return {{Problem::Severity::Error,
             {},
             fmt::format("this version of Binpoint cannot export the {} format", exportFormatNames[options.format])}};
}

std::vector<OutputFile> exportFiles(const Program& program, const ExportOptions& options)
{
    refuseIfErrors("cannot export the model", exportProblems(program, options));
    return c::printFiles(c::makeBlueprint(program, options));
}

} // namespace binpoint
