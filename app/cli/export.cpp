#include "codegen/export.h"
#include "app/cli/console.h"
#include "app/cli/setting_flags.h"

namespace binpoint::cli {

Status execute(const Subject& subject, const ExportArguments& arguments)
{
    if (!arguments.exported.saved && !arguments.exported.given.contains(findSetting("output")))
        throw UsageError("--output is required: name the folder with -o, or use the project's with --saved");
    const Loaded loaded = load(subject);
    const ExportSettings settings = settingsFor(arguments.exported, loaded);
    const Program program = loaded.program(settings.asFloat);
    if (!checkRam(arguments.exported, program, settings.options))
        return Status::CheckFailed;
    const std::vector<Path> paths = writeExport(program, settings.options, settings.folder, loaded.guard());
    tell(exportProblems(program, settings.options));
    if (const std::optional<Footprint> memory =
            settings.options.board ? footprintIfC(program, settings.options, loaded.opened.project.flashCorrection)
                                   : std::nullopt)
        tell(boardProblems(settings.options, memory->flashBytes, memory->arenaBytes));
    for (const Path& path : paths)
        print(fmt::format("Wrote {}", pathToText(path)));
    return Status::Done;
}

} // namespace binpoint::cli
