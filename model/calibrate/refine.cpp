#include "model/calibrate/refine.h"

#include "model/analysis/comparison.h"
#include "model/base/parallel.h"
#include "model/calibrate/cost_model.h"
#include "model/calibrate/equalize.h"
#include "model/calibrate/error_feedback.h"
#include "model/calibrate/mean_errors.h"
#include "model/calibrate/measure.h"
#include "model/calibrate/nibble_rounding.h"
#include "model/calibrate/widen.h"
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
    bool fitsNibbles = false;
};

Dataset subset(const Dataset& samples, bool heldOut, const Graph& graph)
{
    if (samples.count < holdOutEvery)
        return samples;
    Split parts = split(samples, holdOutEvery, graph);
    return std::move(heldOut ? parts.rest : parts.most);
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

    /// A plan that is wrecked for want of bits would hide what each technique does.
    void widenIfWrecked(const Progress& progress) { widenIfBad(m_plain, m_samples, m_choices.settings, progress); }

    Calibration learn(const Recipe& recipe, const Progress& progress)
    {
        Calibration calibration =
            recipe.equalization ? equalized(*recipe.equalization, progress.part(0, 0.3)) : m_plain;
        if (recipe.fitsNibbles) {
            NibbleRounding rounding = roundToNibblesInTurn(calibration, m_spaces, m_samples,
                                                           !m_choices.settings.perTensor, progress.part(0.3, 0.65));
            calibration = rescaled(std::move(rounding.graph), progress.part(0.65, 0.7));
            calibration.nibbles = std::move(rounding.nibbles);
        }
        calibration.widenings = m_plain.widenings;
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
            std::make_shared<Graph>(withEvenChannels(*m_plain.graph, m_spaces, m_plain.tensors, strength));
        const bool hasChanged = liftRectifiers(*even, m_spaces, m_plain.tensors) || strength > 0;
        return m_equalized[strength] =
                   rescaled(withFilledRanges(*even, m_spaces,
                                             hasChanged ? measureTensors(even, m_samples, progress.part(0, 0.5))
                                                        : m_plain.tensors),
                            progress.part(0.5, 1));
    }

    Calibration rescaled(Graph changed, const Progress& progress) const
    {
        const auto graph = std::make_shared<const Graph>(std::move(changed));
        Calibration calibration{graph, m_samples.count, measureTensors(graph, m_samples, progress)};
        for (const ChannelSpace& space : m_spaces)
            for (const NodeId id : space.tensors)
                calibration.tensors[id].rescaled = true;
        return calibration;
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
            if (node.squared) // a correction that suits the loud values would drown the quiet ones
                return;
            if (errorFeedback && node.weights() && !shared[id])
                result[id] = roundWithErrorFeedback(node, inputs[id], 8,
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
class Referee {
public:
    struct Marks {
        double allDb = 0;
        double heldOutDb = 0;
    };

    Referee(const std::shared_ptr<const Graph>& graph, const Dataset& samples, const Settings& settings)
        : m_settings{Method::Auto, settings.profile, 8, 8, {}, settings.perTensor},
          m_all(graph, std::make_shared<const Dataset>(samples), 0),
          m_heldOut(graph, std::make_shared<const Dataset>(subset(samples, true, *graph)), 0)
    {
    }

    Comparison compare(const Calibration& calibration)
    {
        return m_all.compare(programOf(calibration), {.layers = false});
    }

    Cost costOf(const Calibration& calibration) const
    {
        const Widths widths(makePlan(calibration, {m_settings}));
        return CostModel(*calibration.graph).total(widths, widths);
    }

    /// Logits give a steadier figure than probabilities, and wide ports keep their rounding from hiding the rest.
    Marks operator()(Calibration calibration)
    {
        for (const auto* ports : {&calibration.graph->inputs, &calibration.graph->outputs})
            for (const Port& port : *ports)
                calibration.widePorts.push_back(port.node);
        const Graph& graph = *calibration.graph;
        for (const Port& port : graph.outputs)
            if (const Node& last = graph[computingNode(graph, port.node)]; last.is<op::Unary>())
                calibration.widenings.push_back({last.inputs[0]});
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

Recipe chooseRecipe(Learner learner, Referee& referee, std::vector<Technique>& techniques, const Progress& progress)
{
    constexpr double trials = 6;
    int trial = 0;
    const auto marksOf = [&](const Recipe& recipe) {
        ++trial;
        return referee(learner.learn(recipe, progress.part((trial - 1) / trials, trial / trials)));
    };
    Recipe recipe;
    Referee::Marks standing = marksOf(recipe);
    const auto tryTechnique = [&](const char* name, const std::vector<Recipe>& variants) {
        const Referee::Marks before = standing;
        Technique technique{name, false, -perfectSqnrDb};
        for (const Recipe& variant : variants) {
            const Referee::Marks marks = marksOf(variant);
            if (marks.allDb > standing.allDb && marks.heldOutDb > standing.heldOutDb - chanceDb) {
                recipe = variant;
                standing = marks;
                technique.applied = true;
            }
            technique.gainDb = technique.applied ? standing.allDb - before.allDb
                                                 : std::max(technique.gainDb, marks.allDb - before.allDb);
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

/// A port gets 16 bits if that gains a decibel, or a little where it costs next to no memory. Where it takes more RAM
/// than the budget has, it must cause most of the error.
void chooseWidePorts(Calibration& calibration, Referee& referee)
{
    constexpr int fewBytes = 256;
    constexpr double mostOfErrorDb = 3;
    const Graph& graph = *calibration.graph;
    for (const auto* ports : {&graph.inputs, &graph.outputs}) {
        const bool isOutput = ports == &graph.outputs;
        const Comparison before = referee.compare(calibration);
        const Cost narrow = referee.costOf(calibration);
        const std::size_t settled = calibration.widePorts.size();
        std::int64_t extraBytes = 0;
        for (const Port& port : *ports) {
            calibration.widePorts.push_back(port.node);
            extraBytes += graph[port.node].size();
        }
        const Comparison after = referee.compare(calibration);
        const double logitGain = after.logitSqnrDb - before.logitSqnrDb;
        const double gain = isOutput ? std::max(logitGain, after.sqnrDb - before.sqnrDb) : logitGain;
        const bool isDear = (referee.costOf(calibration) - narrow).ramBytes > budgetFor(narrow).ramBytes;
        const bool pays = gain >= (isDear ? mostOfErrorDb : extraBytes > fewBytes ? 1 : isOutput ? 0.1 : 0.5);
        calibration.techniques.push_back({isOutput ? "16-bit output" : "16-bit input", pays, gain, {}, true});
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
    const int affordable = static_cast<int>(std::clamp(effortBudget / effort(*graph), fewestSamples, mostSamples));
    const std::optional<Split> withholding = splitForVerdict(samples, *graph);
    const Dataset some = thinned(withholding ? withholding->most : samples, affordable, *graph);
    const bool mayWiden = rulesOf(choices.settings.profile)->allowsWide();
    // This comes first so that a sample that overflows is named by its own number.
    measureRanges(graph, samples, progress.part(0, 0.05, "Measuring tensors"));

    Referee referee(graph, some, choices.settings);
    std::vector<Technique> techniques;
    const Progress trying = progress.part(0.05, 0.55, "Trying refinements");
    Learner learner(graph, subset(some, false, *graph), choices, trying.part(0, 0.1));
    if (mayWiden)
        learner.widenIfWrecked(trying.part(0.1, 0.2));
    Recipe recipe = chooseRecipe(std::move(learner), referee, techniques, trying.part(0.2, 1));
    recipe.fitsNibbles = choices.settings.weightBits == 4;

    const Progress refining = progress.part(0.55, 0.7, "Refining weights");
    Calibration calibration =
        Learner(graph, some, choices, refining.part(0, 0.2)).learn(recipe, refining.part(0.2, 0.7));
    // Kept ready, so that a pin or `tune` can choose 4 bits without calibrating again.
    if (choices.settings.profile == Profile::Native && !recipe.fitsNibbles)
        calibration.nibbles =
            roundToNibblesAlone(calibration.graph, some, !choices.settings.perTensor, refining.part(0.7, 1));
    calibration.techniques = std::move(techniques);
    calibration.withholds = withholding.has_value();
    if (some.count < samples.count)
        coverAllSamples(calibration, samples, some, progress.part(0.7, 0.8, "Measuring tensors"));
    if (mayWiden) {
        chooseWidePorts(calibration, referee);
        chooseWidenings(calibration, some, choices.settings, progress.part(0.8, 1, "Choosing widths"));
    }
    return calibration;
}

} // namespace binpoint
