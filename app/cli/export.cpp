#include "app/cli/console.h"
#include "app/cli/loading.h"

namespace binpoint::cli {

Status execute(const Subject& subject, const ExportArguments& arguments)
{
    const Program program = loadProgram(subject, arguments.inFloat);
    const ExportOptions options = withDefaultName(arguments.options, subject);
    const std::vector<OutputFile> files = exportFiles(program, options);
    tell(exportProblems(program, options));
    for (const OutputFile& file : files)
        if (std::error_code absent; std::filesystem::equivalent(arguments.folder / file.path, subject.path, absent))
            refuse("{}: the export would replace the model itself; choose another folder or --name",
                   subject.path.string());
    writeFiles(arguments.folder, files);
    for (const OutputFile& file : files)
        print(fmt::format("Wrote {}", (arguments.folder / file.path).string()));
    return Status::Done;
}

} // namespace binpoint::cli
