#include "app/cli/console.h"
#include "app/cli/judgement.h"
#include "app/cli/setting_flags.h"
#include "codegen/tune_for_export.h"

namespace binpoint::cli {
namespace {

void showCurve(const TuneResult& result)
{
    const Measure& measure = result.start.measure;
    const bool decides = measure.agreementPct.has_value();
    const bool showsDrop = !result.start.measureText().empty();
    std::vector<std::vector<std::string>> rows{
        {"", "SQNR dB", decides ? "agreement %" : "max error", "flash", "RAM", "16-bit bytes"}};
    if (showsDrop)
        rows[0].push_back(measure.name + " drop");
    const bool showsTime = result.curve.front().memory.milliseconds > 0;
    if (showsTime)
        rows[0].emplace_back("estimated ms");
    for (const TunePoint& point : result.curve) {
        rows.push_back({&point != &result.curve[result.chosen] ? ""
                        : result.shortfall.empty()             ? "chosen"
                                                               : "nearest",
                        fmt::format("{:.1f}", point.sqnrDb),
                        decides ? fmt::format("{:.2f}", point.agreementPct) : fmt::format("{:.4g}", point.maxError),
                        std::to_string(point.memory.flashBytes), std::to_string(point.memory.ramBytes),
                        std::to_string(point.wideBytes)});
        if (showsDrop)
            rows.back().push_back(fmt::format("{:.3g}", point.drop));
        if (showsTime)
            rows.back().push_back(fmt::format("{:.2f}", point.memory.milliseconds));
    }
    printTable(rows, 1);
}

} // namespace

Status execute(const Subject& subject, const TuneArguments& arguments)
{
    requireProjectName(arguments.output);
    const Loaded loaded = loadProject(subject);
    ExportSettings settings = settingsFor(arguments.exported, loaded);
    settings.options.format = ExportFormat::C;
    const Demands& demands = arguments.demands;
    const TuneGoal goal{.minAgreementPct = demands.minAgreementPct,
                        .minSqnrDb = demands.minSqnrDb,
                        .maxFlashBytes = settings.maxFlashBytes,
                        .maxRamBytes = settings.options.maxRamBytes,
                        .maxError = demands.maxError,
                        .maxDrop = demands.maxDrop,
                        .maxMilliseconds = arguments.maxMilliseconds};
    if (!goal.any())
        throw UsageError("give `tune` a goal: --min-agreement, --min-sqnr, --max-error, --max-drop, --max-flash, "
                         "--max-ram or --max-ms");
    const OutputGuard guard = loaded.guard(arguments.data);
    checkProjectPath(arguments.output, guard);
    Project project = loaded.usableProject();
    project.task = arguments.task.value_or(project.task);
    DataSource source = arguments.data.paths.empty() ? project.calibrationData : arguments.data;
    if (source.paths.empty())
        throw UsageError("--data is required: the project was made without samples");
    if (!arguments.data.labels.empty())
        source.labels = arguments.data.labels;
    const auto samples = std::make_shared<const Dataset>(loadSamples(source, project));
    const ExportTuning result = tuneForExport(project, *samples, goal, settings.options, terminalProgress());
    tell(result.notices);

    print(fmt::format("Plans for {}, simulated on {} samples, with memory for the {} target", result.start.taskText(),
                      samples->count, targetNames[settings.options.target]));
    showCurve(result);
    if (!result.shortfall.empty()) {
        tell(dataProblems(project, *samples));
        tell("failed", fmt::format("the goal cannot be met, so nothing was written: {}", result.shortfall));
        return Status::CheckFailed;
    }

    Choices choices = project.choices;
    choices.tuning = result.curve[result.chosen].tuning;
    project.tradeOff = result.curve;
    project.flashCorrection = result.flashCorrection;
    if (result.needsRamBudget)
        project = withRamBudget(std::move(project), goal.maxRamBytes);
    project = replanned(std::move(project), std::move(choices));
    const Verdict verdict = verdictOn(project, *samples, outcomeOf(project, samples));
    save(project, arguments.output, loaded, guard);
    print(fmt::format("Wrote {} and {}", pathToText(arguments.output), pathToText(sideFilePath(arguments.output))));
    showVerdict(verdict);
    tell(verdict.warnings());
    return Status::Done;
}

} // namespace binpoint::cli
