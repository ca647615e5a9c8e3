#include "model/verdict/remedy.h"

#include "model/analysis/caused_errors.h"
#include "model/base/audience.h"
#include "model/data/subsets.h"

namespace binpoint {
namespace {

struct Change {
    std::string flags; ///< of `quantize`, that make it
    Choices choices;
    std::string words; ///< what it is, for the window
};

std::string causeText(const CausedError& error, const NodePlan& plan)
{
    if (error.weightsDb < error.activationsDb)
        return fmt::format("its {}weights in {} cause most of that", plan.weightsPinned ? "pinned " : "",
                           describe(plan.weights));
    return fmt::format("its {}format {} {}, which causes most of that", plan.pinned ? "pinned " : "",
                       plan.format.text(), error.clippingDb < error.roundingDb ? "clips" : "is too coarse");
}

/// The cheapest first.
std::vector<Change> changesToTry(const Project& project, const Diagnosis& diagnosis)
{
    constexpr std::size_t mostSuggestions = 3;
    std::vector<Change> changes;
    for (const Suggestion& suggestion :
         std::span(diagnosis.suggestions).first(std::min(mostSuggestions, diagnosis.suggestions.size())))
        changes.push_back({suggestion.flag, suggestion.choices, suggestion.change});

    const Graph& graph = *project.calibration->graph;
    Change unpinned{"", project.choices};
    for (const auto& [layer, format] : project.choices.overrides.outputs)
        unpinned = {unpinned.flags + " " + pinFlag(false, layer, {}),
                    withOutputFormat(unpinned.choices, graph, layer, {})};
    for (const auto& [layer, format] : project.choices.overrides.weights)
        unpinned = {unpinned.flags + " " + pinFlag(true, layer, {}),
                    withWeightFormat(unpinned.choices, graph, layer, {})};
    if (!unpinned.flags.empty())
        changes.push_back({unpinned.flags.substr(1), unpinned.choices, "unpinning all formats"});

    const auto addSettings = [&](const char* flags, const char* words, const std::function<void(Settings&)>& change) {
        Choices choices = project.choices;
        change(choices.settings);
        if (choices.settings != project.choices.settings && choices.settings.profile == Profile::Native)
            changes.push_back({flags, std::move(choices), words});
    };
    addSettings("--bits auto", "setting Bits to auto", [](Settings& settings) { settings = withWidths(settings, {}); });
    addSettings("--io-bits 16", "giving the inputs and outputs 16 bits",
                [](Settings& settings) { settings.ioBits = 16; });
    addSettings("--bits 16", "setting Bits to 16", [](Settings& settings) { settings = withWidths(settings, 16); });
    return changes;
}

/// What is left to offer where no change helped. These need a new calibration, so they go untried.
void addLastResort(Remedy& remedy, const Project& project)
{
    Choices choices = project.choices;
    if (choices.settings.method != Method::Auto) {
        choices.settings.method = Method::Auto;
        remedy.fix = advice(project.calibration->samples > 0 ? "try `quantize --method auto`"
                                                             : "try `quantize --method auto --calib DATA`",
                            "try the method auto");
    } else if (choices.settings.profile != Profile::Native) {
        remedy.fix = fmt::format("the {} profile has 8 bits only, so try {}", profileNames[choices.settings.profile],
                                 advice("`quantize --profile native`", "the native profile"));
        choices.settings.profile = Profile::Native;
    } else {
        remedy.fix = "no wider format was found to help, so check that the calibration samples are like these, and "
                     "calibrate again";
        return;
    }
    remedy.choices = std::move(choices);
}

} // namespace

Remedy remedyFor(const Project& project, const Dataset& samples, double wantedDb, const Progress& progress)
{
    constexpr double effortBudget = 1.5e10;
    constexpr double leastGainDb = 3;
    constexpr int fewestTried = 16;
    constexpr double triedBudget = 2e9;
    const Calibration& calibration = *project.calibration;
    const Graph& graph = *calibration.graph;
    const Diagnosis diagnosis =
        diagnose(calibration, project.choices, project.plan, samples, progress.part(0, 0.7), effortBudget);
    Remedy remedy;
    if (!diagnosis.layers.empty()) {
        const CausedError& worst = diagnosis.layers.front();
        remedy = {graph[worst.node].name, causeText(worst, project.plan.nodes[worst.node])};
    }

    const int count =
        std::max(fewestTried, static_cast<int>(std::min<double>(triedBudget / effort(graph), samples.count)));
    Comparator comparator(calibration.graph, std::make_shared<const Dataset>(thinned(samples, count, graph)), 0);
    const OutputParts parts = outputParts(calibration);
    const auto worstOf = [&](const Project& tried) {
        return fidelityOf(comparator.compare(fixedProgram(tried), {.layers = false}), parts).worstJudged();
    };
    double bestDb = worstOf(project).judgedDb() + leastGainDb;
    for (Change& change : changesToTry(project, diagnosis)) {
        progress.report(0.7);
        Closeness worst{.sqnrDb = -perfectSqnrDb};
        try {
            if (const Project tried = replanned(project, change.choices); !hasErrors(tried.plan.problems))
                worst = worstOf(tried);
        } catch (const Error&) { // no accumulator holds it
            continue;
        }
        if (worst.judgedDb() < std::min(bestDb, wantedDb))
            continue;
        remedy.fix =
            fmt::format("{} gives {:.1f} dB", advice("`quantize " + change.flags + "`", change.words), worst.sqnrDb);
        remedy.choices = std::move(change.choices);
        bestDb = worst.judgedDb() + leastGainDb;
        if (worst.judgedDb() >= wantedDb)
            return remedy;
    }
    if (!remedy.choices || project.choices.settings.method != Method::Auto)
        addLastResort(remedy, project);
    return remedy;
}

} // namespace binpoint
