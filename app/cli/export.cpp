#include "app/cli/console.h"
#include "app/cli/loading.h"

namespace binpoint::cli {

Status execute(const Subject& subject, const ExportArguments& arguments)
{
    const auto [program, sources] = loadProgram(subject, arguments.inFloat);
    const ExportOptions options = withDefaultName(arguments.options, subject);
    const std::vector<Path> paths = writeExport(program, options, arguments.folder, sources);
    tell(exportProblems(program, options));
    for (const Path& path : paths)
        print(fmt::format("Wrote {}", path.string()));
    return Status::Done;
}

} // namespace binpoint::cli
