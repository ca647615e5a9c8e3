#include "model/calibrate/refine.h"

#include "model/analysis/comparison.h"
#include "model/base/parallel.h"
#include "model/calibrate/equalize.h"
#include "model/calibrate/error_feedback.h"
#include "model/calibrate/mean_errors.h"
#include "model/calibrate/measure.h"
#include "model/data/subsets.h"
#include "model/quant/lower.h"
#include "model/quant/profiles/profile.h"

namespace binpoint {
namespace {

/// A technique is learnt without every fourth sample. It stays if it helps on all samples, and on those that it has not
/// seen does no more harm than chance explains.
constexpr int holdOutEvery = 4;
constexpr double chanceDb = 0.5;

/// How many samples the techniques learn from: what a few seconds allow, within these bounds.
constexpr double effortBudget = 4e9;
constexpr double fewestSamples = 32;
constexpr double mostSamples = 1024;

struct Recipe {
    std::optional<double> equalization; ///< its strength
    bool biasCorrection = false;
    bool errorFeedback = false;
};

Dataset subset(const Dataset& samples, bool heldOut, const Graph& graph)
{
    std::vector<int> indices = identityOrder(samples.count);
    if (samples.count >= holdOutEvery)
        std::erase_if(indices, [&](int index) {
            const int quarter = graph.isStateful() ? index * holdOutEvery / samples.count : index % holdOutEvery;
            return (quarter == holdOutEvery - 1) != heldOut;
        });
    return picked(samples, indices);
}

/// Applies recipes to one graph on one set of samples, and keeps what several of them share.
class Learner {
public:
    Learner(const std::shared_ptr<const Graph>& graph, Dataset samples, const Choices& choices,
            const Progress& progress)
        : m_samples(std::move(samples)), m_choices(choices),
          m_spaces(channelSpaces(*graph, choices)), m_plain{graph, m_samples.count,
                                                            measureTensors(graph, m_samples, progress)}
    {
    }

    bool canEqualize() const { return !m_spaces.empty(); }

    Calibration learn(const Recipe& recipe, const Progress& progress)
    {
        Calibration calibration =
            recipe.equalization ? equalized(*recipe.equalization, progress.part(0, 0.7)) : m_plain;
        if (recipe.biasCorrection)
            calibration.refinements = refinements(calibration, recipe.errorFeedback, progress.part(0.7, 1));
        return calibration;
    }

private:
    const Calibration& equalized(double strength, const Progress& progress)
    {
        if (const auto known = m_equalized.find(strength); known != m_equalized.end())
            return known->second;
        const auto even =
            std::make_shared<const Graph>(withEvenChannels(*m_plain.graph, m_spaces, m_plain.tensors, strength));
        const auto filled = std::make_shared<const Graph>(withFilledRanges(
            *even, m_spaces, strength == 0 ? m_plain.tensors : measureTensors(even, m_samples, progress.part(0, 0.5))));
        Calibration calibration{filled, m_samples.count, measureTensors(filled, m_samples, progress.part(0.5, 1))};
        for (const ChannelSpace& space : m_spaces)
            for (const NodeId id : space.tensors)
                calibration.tensors[id].rescaled = true;
        return m_equalized[strength] = std::move(calibration);
    }

    std::vector<Refinement> refinements(const Calibration& calibration, bool errorFeedback,
                                        const Progress& progress) const
    {
        const std::shared_ptr<const Graph>& graph = calibration.graph;
        const auto meanErrors = measureMeanErrors(calibration, m_samples, progress.part(0, 0.25));
        const std::vector<LayerInputs> inputs = observeLayerInputs(graph, m_samples, progress.part(0.25, 0.5));
        const std::vector<bool> shared = sharesWeights(*graph);
        const auto rules = rulesOf(m_choices.settings.profile);
        std::vector<Refinement> result(graph->size());
        parallelFor(graph->size(), threadCount(), progress.part(0.5, 1), [&](int, NodeId id) {
            const Node& node = (*graph)[id];
            if (errorFeedback && node.weights() && !shared[id])
                result[id] = roundWithErrorFeedback(node, inputs[id],
                                                    !m_choices.settings.perTensor && rules->allowsChannelShifts(node));
            else
                result[id].meanInput = inputs[id].mean;
            result[id].meanErrors = meanErrors[id];
        });
        return result;
    }

    Dataset m_samples;
    const Choices& m_choices;
    std::vector<ChannelSpace> m_spaces;
    Calibration m_plain;
    std::map<double, Calibration> m_equalized;
};

/// Simulates calibrations in 8 bits, which is where the techniques matter, and without the user's pins, which a later
/// edit may take away.
class Judge {
public:
    struct Verdict {
        double allDb = 0;
        double heldOutDb = 0;
    };

    Judge(const std::shared_ptr<const Graph>& graph, const Dataset& samples, const Settings& settings)
        : m_settings{Method::Auto, settings.profile, 8, 8, {}, settings.perTensor},
          m_all(graph, std::make_shared<const Dataset>(samples), 0),
          m_heldOut(graph, std::make_shared<const Dataset>(subset(samples, true, *graph)), 0)
    {
    }

    Comparison compare(const Calibration& calibration)
    {
        return m_all.compare(programOf(calibration), {.layers = false});
    }

    /// Logits give a steadier figure than probabilities, and wide ports keep their rounding from hiding the rest.
    Verdict operator()(Calibration calibration)
    {
        for (const auto* ports : {&calibration.graph->inputs, &calibration.graph->outputs})
            for (const Port& port : *ports)
                calibration.widePorts.push_back(port.node);
        const Program program = programOf(calibration);
        return {m_all.compare(program, {.layers = false}).logitSqnrDb,
                m_heldOut.compare(program, {.layers = false}).logitSqnrDb};
    }

private:
    Program programOf(const Calibration& calibration) const
    {
        return lower(calibration, makePlan(calibration, {m_settings}), m_settings);
    }

    Settings m_settings;
    Comparator m_all;
    Comparator m_heldOut;
};

Recipe chooseRecipe(Learner learner, Judge& judge, std::vector<Technique>& techniques, const Progress& progress)
{
    constexpr double trials = 6;
    int trial = 0;
    const auto verdictOn = [&](const Recipe& recipe) {
        ++trial;
        return judge(learner.learn(recipe, progress.part((trial - 1) / trials, trial / trials)));
    };
    Recipe recipe;
    Judge::Verdict standing = verdictOn(recipe);
    const auto tryTechnique = [&](const char* name, const std::vector<Recipe>& variants) {
        const Judge::Verdict before = standing;
        Technique technique{name, false, -perfectSqnrDb};
        for (const Recipe& variant : variants) {
            const Judge::Verdict verdict = verdictOn(variant);
            if (verdict.allDb > standing.allDb && verdict.heldOutDb > standing.heldOutDb - chanceDb) {
                recipe = variant;
                standing = verdict;
                technique.applied = true;
            }
            technique.gainDb = technique.applied ? standing.allDb - before.allDb
                                                 : std::max(technique.gainDb, verdict.allDb - before.allDb);
        }
        techniques.push_back(technique);
    };
    tryTechnique("bias correction", {{{}, true}});
    tryTechnique("error-feedback rounding", {{{}, true, true}});
    // Last, because it moves error from the tensors to the weights, which the other two then deal with.
    const auto withStrength = [&](double strength) {
        return Recipe{strength, recipe.biasCorrection, recipe.errorFeedback};
    };
    if (learner.canEqualize())
        tryTechnique("equalization", {withStrength(0), withStrength(0.5), withStrength(0.8)});
    return recipe;
}

/// A port gets 16 bits if that gains a decibel, or a little where it costs next to no memory.
void chooseWidePorts(Calibration& calibration, Judge& judge)
{
    constexpr int fewBytes = 256;
    const Graph& graph = *calibration.graph;
    for (const auto* ports : {&graph.inputs, &graph.outputs}) {
        const bool isOutput = ports == &graph.outputs;
        const Comparison before = judge.compare(calibration);
        const std::size_t settled = calibration.widePorts.size();
        std::int64_t extraBytes = 0;
        for (const Port& port : *ports) {
            calibration.widePorts.push_back(port.node);
            extraBytes += graph[port.node].size();
        }
        const Comparison after = judge.compare(calibration);
        const double logitGain = after.logitSqnrDb - before.logitSqnrDb;
        const double gain = isOutput ? std::max(logitGain, after.sqnrDb - before.sqnrDb) : logitGain;
        const bool pays = gain >= (extraBytes > fewBytes ? 1 : isOutput ? 0.1 : 0.5);
        calibration.techniques.push_back({isOutput ? "16-bit output" : "16-bit input", pays, gain});
        if (!pays)
            calibration.widePorts.resize(settled);
    }
}

/// The techniques learnt from some samples, but the formats must hold all of them.
void coverAllSamples(Calibration& calibration, const Dataset& samples, const Dataset& some, const Progress& progress)
{
    std::vector<TensorStatistics> tensors = measureTensors(calibration.graph, samples, progress.part(0, 0.8));
    bool formatsMoved = false;
    for (std::size_t id = 0; id < tensors.size(); ++id) {
        tensors[id].rescaled = calibration.tensors[id].rescaled;
        formatsMoved |= tensors[id].candidates[0].format != calibration.tensors[id].candidates[0].format;
    }
    calibration.tensors = std::move(tensors);
    calibration.samples = samples.count;
    if (calibration.refinements.empty() || !formatsMoved)
        return;
    std::vector<std::vector<float>> meanErrors = measureMeanErrors(calibration, some, progress.part(0.8, 1));
    for (std::size_t id = 0; id < meanErrors.size(); ++id)
        calibration.refinements[id].meanErrors = std::move(meanErrors[id]);
}

} // namespace

Calibration calibrateWithRefinements(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                                     const Choices& choices, const Progress& progress)
{
    const Dataset some = thinned(
        samples, static_cast<int>(std::clamp(effortBudget / effort(*graph), fewestSamples, mostSamples)), *graph);
    // This comes first so that a sample that overflows is named by its own number.
    measureRanges(graph, samples, progress.part(0, 0.05, "Measuring tensors"));

    Judge judge(graph, some, choices.settings);
    std::vector<Technique> techniques;
    const Progress trying = progress.part(0.05, 0.7, "Trying refinements");
    const Recipe recipe = chooseRecipe({graph, subset(some, false, *graph), choices, trying.part(0, 0.1)}, judge,
                                       techniques, trying.part(0.1, 1));

    const Progress refining = progress.part(0.7, 0.9, "Refining weights");
    Calibration calibration = Learner(graph, some, choices, refining.part(0, 0.2)).learn(recipe, refining.part(0.2, 1));
    calibration.techniques = std::move(techniques);
    if (some.count < samples.count)
        coverAllSamples(calibration, samples, some, progress.part(0.9, 1, "Measuring tensors"));
    if (rulesOf(choices.settings.profile)->allowsWide())
        chooseWidePorts(calibration, judge);
    return calibration;
}

} // namespace binpoint
