#include "model/analysis/diagnosis.h"

#include "model/analysis/caused_errors.h"
#include "model/analysis/fidelity.h"
#include "model/base/text.h"
#include "model/data/subsets.h"
#include "model/quant/choices.h"
#include "model/quant/formats.h"
#include "model/quant/lower.h"

namespace binpoint {
namespace {

constexpr std::size_t layersToMend = 6;
constexpr double leastGainDb = 0.2;
/// A change that costs memory ranks below a free one unless it gains this much more, and this share.
constexpr double memoryHandicapDb = 2;
constexpr double memoryHandicapShare = 0.25;
constexpr double effortBudget = 4e9;

std::vector<std::string> pinWords(bool ofWeights, const std::string& layer, std::optional<QFormat> format)
{
    return {ofWeights ? "--set-weights" : "--set", layer + "=" + (format ? format->text() : "auto")};
}

class Adviser {
public:
    Adviser(const Calibration& calibration, const Choices& choices, const Plan& plan, const Program& program,
            const Dataset& samples)
        : m_calibration(calibration), m_graph(*calibration.graph), m_choices(choices), m_plan(plan),
          m_comparator(calibration.graph,
                       std::make_shared<const Dataset>(
                           thinned(samples, std::max(16, static_cast<int>(effortBudget / effort(m_graph))), m_graph))),
          m_parts(outputParts(calibration)), m_before(m_comparator.compare(program)),
          m_fidelity(fidelityOf(m_before, m_parts))
    {
    }

    /// At most one change that is free and one that costs memory, for the output and for the weights.
    std::vector<Suggestion> suggestionsFor(NodeId id)
    {
        std::vector<Suggestion> suggestions = bestOfEachCost(outputChanges(id));
        std::ranges::move(bestOfEachCost(weightChanges(id)), std::back_inserter(suggestions));
        return suggestions;
    }

private:
    /// Pins the output or the weights to a format, or with none, leaves them to the method.
    Suggestion change(NodeId id, bool ofWeights, std::optional<QFormat> format, std::string text) const
    {
        const std::string& name = m_graph[id].name;
        return {.node = id,
                .text = std::move(text),
                .flag = pinFlag(ofWeights, name, format),
                .choices = (ofWeights ? withWeightFormat : withOutputFormat)(m_choices, m_graph, name, format),
                .arguments = pinWords(ofWeights, name, format),
                .change = fmt::format("setting the {} of '{}' to {}", ofWeights ? "weights" : "output", name,
                                      format ? format->text() : "auto")};
    }

    std::vector<Suggestion> outputChanges(NodeId id) const
    {
        const QFormat now = m_plan.nodes[id].format;
        const QFormat automatic = makePlan(m_calibration, change(id, false, {}, {}).choices).nodes[id].format;
        const double clipped = 100 * m_before.layers[id].clippedShare;
        const std::string symptom = clipped >= 0.05 ? fmt::format("clips {:.2g} %", std::min(clipped, 99.0))
                                                    : fmt::format("{} is coarse", now.text());

        std::vector<Suggestion> changes;
        if (automatic != now)
            changes.push_back(change(id, false, {}, fmt::format("{}; the automatic {}", symptom, automatic.text())));
        const bool isSigned = now.isSigned || m_calibration.tensors[id].histogram.min < 0;
        for (const QFormat format :
             {QFormat{now.bits, now.fraction - 1, now.isSigned}, QFormat{now.bits, now.fraction + 1, now.isSigned},
              chooseFormat(m_calibration.tensors[id], Method::Mse, std::min(2 * now.bits, 32), isSigned)})
            if (format != now && format != automatic && format.fraction >= QFormat::minFraction &&
                format.fraction <= QFormat::maxFraction)
                changes.push_back(change(id, false, format, fmt::format("{}; {}", symptom, format.text())));
        return changes;
    }

    std::vector<Suggestion> weightChanges(NodeId id) const
    {
        const NodePlan& now = m_plan.nodes[id];
        std::vector<Suggestion> changes;
        if (now.weightsPinned)
            changes.push_back(
                change(id, true, {},
                       fmt::format("its weights are pinned to {}; the automatic format", describe(now.weights))));
        if (const int bits = now.weights.bits; m_graph[id].weights() && bits < 16) {
            const QFormat wide{2 * bits, std::ranges::min(weightFractions(m_graph[id].weights()->kernel, 2 * bits))};
            changes.push_back(change(id, true, wide, fmt::format("{}-bit weights are coarse; {}", bits, wide.text())));
        }
        return changes;
    }

    /// On a few samples either figure alone can be lucky.
    static bool beats(const Suggestion& change, const Suggestion& rival)
    {
        return change.gainDb > rival.gainDb + leastGainDb && change.steadyGainDb > rival.steadyGainDb + leastGainDb;
    }

    /// The change with what it gains and costs, if it is worth offering.
    std::optional<Suggestion> simulate(Suggestion change)
    {
        const Plan plan = makePlan(m_calibration, change.choices);
        if (hasErrors(plan.problems))
            return std::nullopt;
        Fidelity after;
        try {
            const Program program = lower(m_calibration, plan, change.choices.settings);
            after = fidelityOf(m_comparator.compare(program, {.layers = false, .remember = false}), m_parts);
        } catch (const Error&) { // no accumulator holds it
            return std::nullopt;
        }
        change.gainDb = after.least() - m_fidelity.least();
        change.steadyGainDb = after.steadyDb - m_fidelity.steadyDb;
        change.extraBytes = (wideBytes(m_graph, plan) - wideBytes(m_graph, m_plan)) / 2;
        change.text += fmt::format(" gains {:.1f} dB and costs {}", change.gainDb,
                                   change.extraBytes > 0 ? fmt::format("{} bytes", change.extraBytes) : "no memory");
        // A gain in the probabilities that the logits do not share is luck.
        if (change.gainDb < leastGainDb || change.steadyGainDb < 0)
            return std::nullopt;
        return change;
    }

    std::vector<Suggestion> bestOfEachCost(std::vector<Suggestion> changes)
    {
        // Of changes that do about equally well the earlier stands, so a release beats another pin.
        std::map<bool, Suggestion> best;
        for (Suggestion& change : changes) {
            if (const std::optional<Suggestion> tried = simulate(std::move(change))) {
                Suggestion& rival = best.emplace(tried->extraBytes > 0, *tried).first->second;
                if (beats(*tried, rival))
                    rival = *tried;
            }
        }
        std::vector<Suggestion> kept;
        for (const auto& [costsMemory, tried] : best)
            if (kept.empty() || beats(tried, best.at(false)))
                kept.push_back(tried);
        return kept;
    }

    const Calibration& m_calibration;
    const Graph& m_graph;
    const Choices& m_choices;
    const Plan& m_plan;
    Comparator m_comparator;
    OutputParts m_parts;
    Comparison m_before;
    Fidelity m_fidelity;
};

} // namespace

std::string pinFlag(bool ofWeights, const std::string& layer, std::optional<QFormat> format)
{
    const std::vector<std::string> words = pinWords(ofWeights, layer, format);
    return words[0] + " " + shellWord(words[1]);
}

Diagnosis diagnose(const Calibration& calibration, const Choices& choices, const Plan& plan, const Dataset& samples,
                   const Progress& progress, double effortLimit)
{
    const Graph& graph = *calibration.graph;
    const Program program = lower(calibration, plan, choices.settings);
    const Dataset some = thinned(samples, affordableSamples(graph, {}, effortLimit), graph);
    const Progress finding = progress.part(0, 0.7, "Finding each layer's error");
    Diagnosis diagnosis{some.count, causedErrors(calibration, plan, choices.settings.method, some, {}, finding), {}};
    std::erase_if(diagnosis.layers, [&](const CausedError& error) { return graph[error.node].is<op::Constant>(); });
    std::ranges::stable_sort(diagnosis.layers, {}, &CausedError::totalDb);

    const Progress advising = progress.part(0.7, 1, "Trying changes");
    Adviser adviser(calibration, choices, plan, program, samples);
    for (std::size_t i = 0;
         i < std::min(layersToMend, diagnosis.layers.size()) && diagnosis.layers[i].totalDb < perfectSqnrDb; ++i) {
        advising.report(static_cast<double>(i) / layersToMend);
        std::ranges::move(adviser.suggestionsFor(diagnosis.layers[i].node), std::back_inserter(diagnosis.suggestions));
    }
    std::ranges::stable_sort(diagnosis.suggestions, std::greater{}, [](const Suggestion& suggestion) {
        const double gainDb = std::min(suggestion.gainDb, suggestion.steadyGainDb);
        return gainDb - (suggestion.extraBytes > 0 ? std::max(memoryHandicapDb, memoryHandicapShare * gainDb) : 0);
    });
    return diagnosis;
}

} // namespace binpoint
