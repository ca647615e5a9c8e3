#include "widgets/state/revision.h"

#include "model/base/units.h"

#include <QString>

#include <algorithm>

namespace binpoint::ui {
namespace {

void checkBudget(Problems& problems, const char* memory, std::int64_t used, std::optional<std::int64_t> budget)
{
    if (budget && used > *budget)
        problems.push_back({Problem::Severity::Warning, "",
                            fmt::format("the export needs {} of {}, which is {} over the budget", bytesText(used),
                                        memory, bytesText(used - *budget))});
}

} // namespace

std::shared_ptr<const Graph> Revision::graph() const
{
    if (project.calibration)
        return project.calibration->graph;
    return model ? model->graph : nullptr;
}

Dataset Revision::tuningSamples() const
{
    return calibrationSamples ? preprocessed(*calibrationSamples, project.preprocessing, *graph()) : *inputs;
}

Material Revision::material() const
{
    if (!model || !model->graph)
        refuse("calibrating needs the model, and {} cannot be used", pathToText(project.modelPath));
    if (project.calibrationData.paths.empty())
        return {model, std::make_shared<const Dataset>()};
    if (!calibrationSamples)
        refuse("calibrating needs the calibration data: choose it again under Data");
    return {model, calibrationSamples};
}

std::optional<QFormat> Revision::format(NodeId id) const
{
    if (!isCalibrated() || (*project.calibration->graph)[id].isIndex)
        return std::nullopt;
    return project.plan.nodes[id].format;
}

bool haveSameResults(const Revision& a, const Revision& b)
{
    return a.project.calibration == b.project.calibration && a.inputs == b.inputs &&
           a.project.choices == b.project.choices && a.project.plan == b.project.plan;
}

bool exportsFloat(const Revision& revision)
{
    return !revision.isCalibrated() || ExportSettings::of(revision.project).asFloat;
}

Program exportedProgram(const Revision& revision)
{
    if (!exportsFloat(revision))
        return fixedProgram(revision.project);
    return floatProgram(revision.graph(), revision.project);
}

std::optional<Profile> missingProfile(const Revision& revision)
{
    if (exportsFloat(revision))
        return std::nullopt;
    const Profile has = revision.project.choices.settings.profile;
    const ExportFormat format = ExportSettings::of(revision.project).options.format;
    // NNoM's arithmetic is its own, whereas a tflite plan is one that every other format can hold too.
    const Profile needs = format == ExportFormat::Nnom     ? Profile::Nnom
                          : format == ExportFormat::Tflite ? Profile::Tflite
                          : has == Profile::Nnom           ? Profile::Native
                                                           : has;
    return needs == has ? std::nullopt : std::optional(needs);
}

Verdict verdictOn(const Revision& revision, const Outcome& outcome, const Progress& progress)
{
    const Project& project = revision.project;
    if (revision.testSamples || !project.calibration->withholds)
        return verdictOn(project, *revision.inputs, outcome, progress);
    const auto apart = std::make_shared<const Dataset>(samplesToJudgeBy(*project.calibration, *revision.inputs));
    return verdictOn(project, *apart, outcomeOf(project, apart, progress.part(0, 0.3)), progress.part(0.3, 1));
}

Problems allProblems(const Revision& revision, const Figures& figures)
{
    Problems all;
    const auto add = [&](const Problems& problems) {
        for (const Problem& problem : problems)
            if (std::ranges::find(all, problem) == all.end())
                all.push_back(problem);
    };
    if (figures.verdict)
        add(figures.verdict->warnings());
    add(revision.notices);
    if (revision.model)
        add(revision.model->problems);
    for (const auto& samples : {revision.calibrationSamples, revision.testSamples})
        if (samples)
            add(samples->notices);
    add(revision.project.plan.problems);
    add(savedSettingProblems(revision.project));
    add(figures.exportProblems);
    if (figures.footprint) {
        const ExportSettings settings = ExportSettings::of(revision.project);
        checkBudget(all, "flash", figures.footprint->flashBytes, settings.maxFlashBytes);
        checkBudget(all, "RAM", figures.footprint->arenaBytes, settings.options.maxRamBytes);
    }
    std::ranges::stable_sort(all, std::greater{}, &Problem::severity);
    return all;
}

} // namespace binpoint::ui
