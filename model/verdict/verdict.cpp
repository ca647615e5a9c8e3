#include "model/verdict/verdict.h"

#include "model/analysis/diagnosis.h"
#include "model/analysis/error_growth.h"
#include "model/base/audience.h"
#include "model/data/subsets.h"
#include "model/graph/state.h"
#include "model/verdict/remedy.h"

namespace binpoint {
namespace {

/// What is wrong with the outputs, before anything is known of why.
struct Symptom {
    Grade grade = Grade::Good;
    std::string text;
};

Grade gradeOf(double decibels)
{
    return decibels >= goodSqnrDb ? Grade::Good : decibels >= badSqnrDb ? Grade::Doubtful : Grade::Bad;
}

Symptom symptomOf(const Closeness& part)
{
    const double decibels = part.judgedDb();
    std::string text = fmt::format("output {} has an SQNR of {:.1f} dB", part.name, part.sqnrDb);
    if (gradeOf(decibels) != gradeOf(part.sqnrDb))
        text += part.centredDb + Closeness::centredAllowanceDb == decibels
                    ? fmt::format(", but only {:.1f} dB in how it varies about its mean", part.centredDb)
                    : fmt::format(", but under {:.1f} dB on half of the samples", part.typicalDb);
    return {gradeOf(decibels), text};
}

Symptom symptomOf(const Measure& measure, int samples)
{
    constexpr double doubtfulShare = 0.02;
    constexpr double badShare = 0.1;
    constexpr double chanceSamples = 3;
    constexpr double doubtfulDb = 1;
    double severity = 0; // 1 is doubtful
    switch (measure.scale) {
    case Measure::Scale::Percent:
    case Measure::Scale::Share:
        severity = (measure.drop() / (measure.scale == Measure::Scale::Percent ? 100 : 1) - chanceSamples / samples) /
                   doubtfulShare;
        break;
    case Measure::Scale::Decibels:
        severity = measure.inFixed < goodSqnrDb ? measure.drop() / doubtfulDb : 0;
        break;
    case Measure::Scale::Error: // a tenth more, unless it is still small beside the targets
        severity = measure.drop() / std::max({0.1 * measure.inFloat, 0.05 * measure.truthSpread, 1e-30});
        break;
    }
    const Grade grade = !measure.hasTruth || severity < 1     ? Grade::Good
                        : severity < badShare / doubtfulShare ? Grade::Doubtful
                                                              : Grade::Bad;
    return {grade, fmt::format("the {} goes from {} in float to {}", measure.name, measure.text(measure.inFloat),
                               measure.text(measure.inFixed))};
}

bool wasAlwaysZero(const Calibration& calibration, NodeId id)
{
    return calibration.tensors[id].histogram.min == 0 && calibration.tensors[id].histogram.max == 0;
}

void addSleepingLayers(Verdict& verdict, const Project& project)
{
    const Calibration& calibration = *project.calibration;
    const Graph& graph = *calibration.graph;
    for (const NodeId id : graph.layers())
        if (graph[id].clamp.active() && wasAlwaysZero(calibration, id) && !project.plan.nodes[id].pinned &&
            !wasAlwaysZero(calibration, graph[id].inputs[0]))
            verdict.findings.push_back(
                {.warning = warningAt(graph[id].name,
                                      fmt::format("it was always 0 in calibration, so its format {} rests on nothing; "
                                                  "add samples that wake it, or pin a format",
                                                  project.plan.nodes[id].format.text()))});
}

/// Only the first, since those after it follow from it.
void addLostLayer(Verdict& verdict, const Project& project, const Comparison& comparison)
{
    constexpr double nearlyAll = 0.9;
    const Graph& graph = *project.calibration->graph;
    for (const NodeId id : comparison.layers.empty() ? std::vector<NodeId>() : graph.layers()) {
        const Histogram& seen = project.calibration->tensors[id].histogram;
        const double awake = 1 - static_cast<double>(seen.zeros) / std::max(static_cast<double>(seen.total()), 1.0);
        const LayerComparison& layer = comparison.layers[id];
        const bool vanishes = layer.sqnrDb == 0; // the error is the signal itself
        if (!vanishes && (awake == 0 || layer.clippedShare < nearlyAll * awake))
            continue;
        const NodePlan& plan = project.plan.nodes[id];
        const bool isOwn = plan.pinned || plan.weightsPinned;
        if (!isOwn && verdict.findings.empty() && !vanishes)
            continue; // a sigmoid that stays at 1 is beyond UQ0.8, and does no harm
        Finding& finding = verdict.findings.emplace_back();
        const std::string fix =
            isOwn ? advice(fmt::format("release it with `quantize {}`", pinFlag(!plan.pinned, graph[id].name, {})),
                           "unpin it")
                  : "check the formats before it, and that the calibration samples are like these";
        finding.warning = warningAt(graph[id].name, fmt::format("in {} its result is {}; {}", plan.format.text(),
                                                                vanishes ? "all zeros" : "all saturated", fix));
        if (isOwn)
            finding.remedy =
                (plan.pinned ? withOutputFormat : withWeightFormat)(project.choices, graph, graph[id].name, {});
        return;
    }
}

/// The state that follows float least is taken for the cause.
Finding findingOn(const Growth& growth, const Project& project, const Comparison& comparison)
{
    const Graph& graph = *project.calibration->graph;
    std::vector<NodeId> states = graph.layers();
    std::erase_if(states, [&](NodeId id) { return !graph[id].is<op::CallState>(); });
    const NodeId state = std::ranges::min(states, {}, [&](NodeId id) {
        return std::pair(feedbackOf(graph, id).empty(), comparison.layers.empty() ? 0 : comparison.layers[id].sqnrDb);
    });
    const QFormat format = project.plan.nodes[state].format;
    const bool clips = !comparison.layers.empty() && comparison.layers[state].clippedShare > 0;
    const std::string symptom = fmt::format(
        "the error of output {} grows from call to call, by {:.0f} dB over {} calls, and longer runs will be worse",
        graph.outputs[growth.output].name, growth.decibels, comparison.samples);
    if (format.bits == 32 && !clips)
        return {.warning = warningAt(graph[state].name, symptom + "; reset the model now and then")};
    const QFormat wider = clips ? withPointMoved(withBits(format, std::min(2 * format.bits, 32)), format.bits / 4)
                                : withBits(format, 2 * format.bits);
    const std::string& name = graph[state].name;
    return {.warning =
                warningAt(name, fmt::format("{}: this state {} in {}; try {}, or reset the model now and then", symptom,
                                            clips ? "clips" : "gathers rounding", format.text(),
                                            advice("`quantize " + pinFlag(false, name, wider) + "`", wider.text()))),
            .remedy = withOutputFormat(project.choices, graph, name, wider)};
}

} // namespace

Problems Verdict::warnings() const
{
    Problems all;
    for (const Finding& finding : findings)
        all.push_back(finding.warning);
    return all;
}

Outcome outcomeOf(const Project& project, const std::shared_ptr<const Dataset>& samples, const Progress& progress)
{
    const Calibration& calibration = *project.calibration;
    Outcome outcome{Comparator(calibration.graph, samples, 0).compare(fixedProgram(project), {}, progress)};
    outcome.assessment =
        assess({*calibration.graph, outputParts(calibration), *samples, outcome.comparison}, project.task);
    return outcome;
}

Verdict verdictOn(const Project& project, const Dataset& samples, const Outcome& outcome, const Progress& progress)
{
    constexpr double mendsMeasureDb = 10;
    Verdict verdict;
    for (const Problems& problems : {project.calibration->doubts, dataProblems(project, samples)})
        for (const Problem& problem : problems)
            verdict.findings.push_back({.warning = problem});
    if (const std::optional<std::string> undefined = undefinedSamplesText(outcome.comparison))
        verdict.findings.push_back({.warning = warningAt("", *undefined)});
    if (project.calibration->doubts.empty() && project.calibration->kept.empty())
        addSleepingLayers(verdict, project);

    const Closeness& worst = outcome.assessment.fidelity.worstJudged();
    const Symptom ofValues = symptomOf(worst);
    const Symptom ofMeasure = symptomOf(outcome.assessment.measure, outcome.comparison.samples);
    if (const Grade grade = std::max(ofValues.grade, ofMeasure.grade); grade != Grade::Good) {
        const bool areValuesGood = ofValues.grade == Grade::Good;
        Remedy remedy =
            remedyFor(project, samples, areValuesGood ? worst.judgedDb() + mendsMeasureDb : safelyGoodSqnrDb, progress);
        const std::string symptom = areValuesGood                    ? ofMeasure.text
                                    : ofMeasure.grade == Grade::Good ? ofValues.text
                                                                     : ofValues.text + ", and " + ofMeasure.text;
        verdict.findings.push_back(
            {grade, warningAt(remedy.layer, fmt::format("{}: {}; {}", symptom, remedy.cause, remedy.fix)),
             std::move(remedy.choices)});
    }
    if (const std::optional<Growth> growth = errorGrowth(*project.calibration->graph, outcome.comparison))
        verdict.findings.push_back(findingOn(*growth, project, outcome.comparison));
    addLostLayer(verdict, project, outcome.comparison);
    std::ranges::stable_sort(verdict.findings, std::greater{}, &Finding::grade);
    return verdict;
}

Verdict verdictWithoutSamples(const Project& project)
{
    const Graph& graph = *project.calibration->graph;
    Verdict verdict;
    for (const NodeId id : graph.layers()) {
        const NodePlan& plan = project.plan.nodes[id];
        const KeptFormats& kept = project.calibration->kept.at(id);
        const double slack = 2 * std::max(plan.format.step(), kept.format.step());
        const bool loses = plan.format.step() > 2 * kept.format.step() ||
                           plan.format.lowestReal() > kept.format.lowestReal() + slack ||
                           plan.format.highestReal() < kept.format.highestReal() - slack;
        const bool weightsLose =
            plan.weightsPinned && (plan.weights.bits <= 8 ||
                                   widestFormat(plan.weights).integerBits() < widestFormat(kept.weights).integerBits());
        if (!(plan.pinned && loses) && !weightsLose)
            continue;
        verdict.findings.push_back(
            {.warning = warningAt(graph[id].name, fmt::format("its pinned {} less than the file's, and no samples show "
                                                              "what that costs; give it some, or unpin it",
                                                              weightsLose ? "weights hold" : "format holds")),
             .remedy =
                 (weightsLose ? withWeightFormat : withOutputFormat)(project.choices, graph, graph[id].name, {})});
    }
    return verdict;
}

Verdict untriedVerdict(const std::string& reason)
{
    return {
        {{.warning = warningAt("", fmt::format("the plan could not be tried: {}; give it samples again", reason))}}};
}

Dataset samplesToJudgeBy(const Calibration& calibration, const Dataset& samples)
{
    constexpr double effortBudget = 4e9;
    constexpr double fewest = 64;
    constexpr double most = 2048;
    const Graph& graph = *calibration.graph;
    const std::optional<Split> parts = calibration.withholds ? splitForVerdict(samples, graph) : std::nullopt;
    Dataset chosen = thinned(parts ? parts->rest : samples,
                             static_cast<int>(std::clamp(effortBudget / effort(graph), fewest, most)), graph);
    chosen.classNames = samples.classNames;
    return chosen;
}

} // namespace binpoint
