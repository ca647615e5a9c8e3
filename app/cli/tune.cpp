#include "app/cli/console.h"
#include "app/cli/setting_flags.h"
#include "codegen/tune_for_export.h"

namespace binpoint::cli {

Status execute(const Subject& subject, const TuneArguments& arguments)
{
    requireProjectName(arguments.output);
    const Loaded loaded = loadProject(subject);
    ExportSettings settings = settingsFor(arguments.exported, loaded);
    settings.options.format = ExportFormat::C;
    const TuneGoal goal{arguments.goal.minAgreementPct, arguments.goal.minSqnrDb, settings.maxFlashBytes,
                        settings.maxRamBytes};
    if (!goal.minAgreementPct && !goal.minSqnrDb && !goal.maxFlashBytes && !goal.maxRamBytes)
        throw UsageError("give `tune` a goal: --min-agreement, --min-sqnr, --max-flash or --max-ram");
    const OutputGuard guard = loaded.guard(arguments.data);
    checkProjectPath(arguments.output, guard);
    Project project = loaded.usableProject();
    const Dataset samples =
        loadSamples(arguments.data.paths.empty() ? project.calibrationData : arguments.data, project);
    const ExportTuning result = tuneForExport(project, samples, goal, settings.options, terminalProgress());
    tell(result.notices);

    std::vector<std::vector<std::string>> rows{{"", "SQNR dB", "agreement %", "flash", "RAM", "16-bit bytes"}};
    for (const TunePoint& point : result.curve)
        rows.push_back({&point != &result.curve[result.chosen] ? ""
                        : result.shortfall.empty()             ? "chosen"
                                                               : "nearest",
                        fmt::format("{:.1f}", point.sqnrDb), fmt::format("{:.2f}", point.agreementPct),
                        std::to_string(point.memory.flashBytes), std::to_string(point.memory.ramBytes),
                        std::to_string(point.wideBytes)});
    print(fmt::format("Plans simulated on {} samples, with memory for the {} target", samples.count,
                      targetNames[settings.options.target]));
    printTable(rows, 1);
    if (!result.shortfall.empty()) {
        tell("failed", fmt::format("the goal cannot be met, so nothing was written: {}", result.shortfall));
        return Status::CheckFailed;
    }

    Choices choices = project.choices;
    choices.tuning = result.curve[result.chosen].tuning;
    project.tradeOff = result.curve;
    save(replanned(std::move(project), std::move(choices)), arguments.output, loaded, guard);
    print(fmt::format("Wrote {} and {}", pathToText(arguments.output), pathToText(sideFilePath(arguments.output))));
    return Status::Done;
}

} // namespace binpoint::cli
