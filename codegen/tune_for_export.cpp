#include "codegen/tune_for_export.h"

#include "codegen/c/footprint.h"
#include "codegen/verify/verify.h"

namespace binpoint {
namespace {

Program tunedProgram(const Project& project, const Tuning& tuning)
{
    Choices choices = project.choices;
    choices.tuning = tuning;
    return fixedProgram(replanned(project, std::move(choices)));
}

/// Other widths make other code, so the chosen plan is compiled too, and gives way to a smaller one if it is over.
void chooseByCompiledSize(TuneResult& result, const Project& project, const TuneGoal& goal,
                          const ExportOptions& options, const Progress& progress)
{
    for (;; --result.chosen) {
        TunePoint& point = result.curve[result.chosen];
        point.memory.flashBytes = compiledFlashBytes(tunedProgram(project, point.tuning), options, progress);
        if (point.memory.flashBytes <= goal.maxFlashBytes || result.chosen == 0) {
            result.shortfall = shortfallOf(point, goal);
            return;
        }
    }
}

} // namespace

ExportTuning tuneForExport(const Project& project, const Dataset& samples, TuneGoal goal, const ExportOptions& options,
                           const Progress& progress)
{
    goal.task = project.task;
    Problems notices;
    std::optional<std::int64_t> correction;
    if (goal.maxFlashBytes) {
        const Program untuned = tunedProgram(project, {});
        const std::int64_t estimate = footprint(untuned, options).flashBytes;
        try {
            correction = compiledFlashBytes(untuned, options, progress.part(0, 0.05, "Compiling")) - estimate;
        } catch (const Error& error) {
            notices.push_back({Problem::Severity::Warning, "",
                               fmt::format("the size of the code is only an estimate: {}", error.what())});
        }
    }
    const auto meter = [&](Program program) {
        program.preprocessing = project.preprocessing;
        const Footprint memory = footprint(program, options);
        return MemoryUse{memory.flashBytes + correction.value_or(0), memory.arenaBytes};
    };
    TuneResult result = tune(*project.calibration, project.choices, samples, goal, meter, progress.part(0.05, 0.95));
    if (correction)
        chooseByCompiledSize(result, project, goal, options, progress.part(0.95, 1, "Compiling"));
    return {std::move(result), std::move(notices)};
}

} // namespace binpoint
