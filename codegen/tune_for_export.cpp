#include "codegen/tune_for_export.h"

#include "codegen/export.h"
#include "codegen/verify/verify.h"
#include "model/base/audience.h"

namespace binpoint {
namespace {

Program tunedProgram(const Project& project, const Tuning& tuning)
{
    Choices choices = project.choices;
    choices.tuning = tuning;
    return fixedProgram(replanned(project, std::move(choices)));
}

MemoryUse memoryOf(const Program& program, const ExportOptions& options, const FlashCorrection& correction)
{
    const std::optional<Footprint> corrected = footprintIfC(program, options, correction);
    const Footprint memory = corrected ? *corrected : footprint(program, options);
    return {memory.flashBytes, memory.arenaBytes, memory.microseconds.value_or(0) / 1000};
}

FlashCorrection compiled(const Program& program, const ExportOptions& options, const Progress& progress)
{
    return flashCorrection(program, options, compiledFlashBytes(program, options, progress));
}

/// Other widths make other code, so the chosen plan is compiled too, and gives way to a smaller one if it is over.
void chooseByCompiledSize(ExportTuning& result, const Project& project, const TuneGoal& goal,
                          const ExportOptions& options, const Progress& progress)
{
    for (;; --result.chosen) {
        const TunePoint& chosen = result.curve[result.chosen];
        const std::int64_t before = result.flashCorrection.bytes;
        result.flashCorrection = compiled(tunedProgram(project, chosen.tuning), options, progress);
        for (TunePoint& point : result.curve)
            point.memory.flashBytes += result.flashCorrection.bytes - before;
        if (chosen.memory.flashBytes <= goal.maxFlashBytes || result.chosen == 0) {
            result.shortfall = shortfallOf(chosen, goal);
            return;
        }
    }
}

ExportTuning tuneWith(const Project& project, const Dataset& samples, TuneGoal goal, const ExportOptions& options,
                      const Progress& progress)
{
    goal.task = project.task;
    ExportTuning result{{}, {}, project.flashCorrection};
    bool compiles = goal.maxFlashBytes.has_value();
    try {
        if (compiles)
            result.flashCorrection = compiled(tunedProgram(project, {}), options, progress.part(0, 0.05, "Compiling"));
    } catch (const Error& error) {
        compiles = false;
        result.notices.push_back(
            warningAt("", fmt::format("the size of the code is only an estimate: {}", error.what())));
    }
    const auto meter = [&](Program program) {
        program.preprocessing = project.preprocessing;
        return memoryOf(program, options, result.flashCorrection);
    };
    static_cast<TuneResult&>(result) =
        tune(*project.calibration, project.choices, samples, goal, meter, progress.part(0.05, 0.95));
    if (compiles)
        chooseByCompiledSize(result, project, goal, options, progress.part(0.95, 1, "Compiling"));
    return result;
}

} // namespace

ExportTuning tuneForExport(const Project& project, const Dataset& samples, const TuneGoal& goal, ExportOptions options,
                           const Progress& progress)
{
    if (goal.maxMilliseconds && !(options.board && options.board->timing))
        refuse("a budget of time needs a board that has a model of time; {}",
               advice("give one that `binpoint-cli boards` lists as such with --board", "choose one as the Target"));
    // Wider tensors are not worth a slower schedule, so that is only for when no plan fits without.
    options.maxRamBytes.reset();
    ExportTuning result = tuneWith(project, samples, goal, options, progress);
    if (result.curve[result.chosen].memory.ramBytes <= goal.maxRamBytes.value_or(INT64_MAX))
        return result;
    options.maxRamBytes = goal.maxRamBytes;
    result = tuneWith(project, samples, goal, options, progress);
    result.needsRamBudget = true;
    if (result.shortfall.empty())
        result.notices.push_back(
            {Problem::Severity::Notice, "",
             "the plan fits the RAM only with a slower schedule, so the project keeps that budget for its export"});
    return result;
}

std::vector<TunePoint> remeasuredTradeOff(const Project& project, const ExportOptions& options,
                                          const Progress& progress)
{
    std::vector<TunePoint> curve = project.tradeOff;
    for (TunePoint& point : curve) {
        progress.report(0);
        point.memory = memoryOf(tunedProgram(project, point.tuning), options, project.flashCorrection);
    }
    return curve;
}

} // namespace binpoint
