#include "model/analysis/tune.h"

#include "model/analysis/caused_errors.h"
#include "model/data/subsets.h"
#include "model/quant/formats.h"
#include "model/quant/lower.h"
#include "model/quant/profiles/profile.h"

#include <fmt/ranges.h>

#include <numeric>

// Errors of different layers add up, nearly. So the search starts from 8 bits, ranks each possible widening by the
// error that it removes per byte, applies them in that order, and simulates every plan on the way. Where 8 bits
// do not fit the flash, the weights start from 4.

namespace binpoint {
namespace {

/// A smaller gain from moving a binary point is as likely chance.
constexpr double leastShiftGainDb = 0.25;
/// Widenings join one step until they should remove this share of the error that is left.
constexpr double leastStepShare = 0.03;

// Every trial runs the whole model, so these limits keep the time in step with the number of layers.
/// Shifts are tried in as many layers as make this many runs of a layer, so in all of a model with up to 400.
constexpr std::size_t shiftBudget = std::size_t{400} * 400;
/// A shift gains `leastShiftGainDb` only in a layer that causes a twentieth of the error, so few can at a time.
constexpr std::size_t fewestShiftedLayers = 48;
/// With several times as many widenings as this, they are tried in batches.
constexpr std::size_t wideningBatches = 128;

struct Upgrade {
    NodeId node = 0;
    bool ofWeights = false;
    double noise = 0;
    double bytes = 0;
    int bits = 16;
};

struct Trial {
    TunePoint point;
    double logitDb = 0;
    double safeSqnrDb = 0;
    std::int64_t bytes = 0; ///< more than with 8 bits throughout
};

class Tuner {
public:
    Tuner(const Calibration& calibration, const Choices& choices, const Dataset& samples, const TuneGoal& goal,
          const MemoryMeter& meter)
        : m_calibration(calibration), m_graph(*calibration.graph), m_choices(choices), m_samples(samples), m_goal(goal),
          m_meter(meter), m_comparator(calibration.graph, std::make_shared<const Dataset>(samples)),
          m_parts(outputParts(calibration)), m_followers(m_graph.size())
    {
        for (NodeId id = 0; id < m_graph.size(); ++id)
            if (keepsValues(m_graph[id]))
                m_followers[m_graph[id].inputs[0]].push_back(id);
        m_choices.tuning = {};
        m_automatic = makePlan(calibration, m_choices);
    }

    TuneResult run(const Progress& progress) &&
    {
        Trial narrow = evaluate(narrowest());
        if (const Trial plain = evaluate({}); plain.point.wideBytes != narrow.point.wideBytes)
            m_trials.push_back(plain);
        m_trials.push_back(narrow);
        if (narrow.point.memory.flashBytes > m_goal.maxFlashBytes.value_or(INT64_MAX) && mayUseNibbles())
            m_trials.push_back(narrow = evaluate(withNibbles(narrow.point.tuning)));
        narrow = withBetterShifts(narrow, progress.part(0, 0.3, "Trying shifts"));
        m_trials.push_back(narrow);
        if (rulesOf(m_choices.settings.profile)->allowsWide()) {
            const std::vector<Upgrade> applied = widen(
                narrow, rankedWidenings(narrow.point.tuning, progress.part(0.3, 0.6, "Finding each layer's error")),
                progress.part(0.6, 0.85, "Trying widths"));
            if (hasMinimum() && reaches(m_trials.back(), true))
                dropNeedless(narrow.point.tuning, applied, progress.part(0.85, 1, "Trimming"));
        }
        return result();
    }

private:
    bool hasMinimum() const { return m_goal.demands().any(); }

    bool fits(const MemoryUse& memory) const
    {
        return memory.flashBytes <= m_goal.maxFlashBytes.value_or(INT64_MAX) &&
               memory.ramBytes <= m_goal.maxRamBytes.value_or(INT64_MAX) &&
               memory.milliseconds <= m_goal.maxMilliseconds.value_or(HUGE_VAL);
    }

    bool mayUseNibbles() const
    {
        return m_choices.settings.profile == Profile::Native && m_choices.settings.method != Method::Keep;
    }

    /// A small layer would spend more on unpacking than it saves.
    Tuning withNibbles(Tuning tuning) const
    {
        constexpr int fewestWeights = 128;
        for (const NodeId id : m_graph.layers())
            if (const Node& node = m_graph[id]; node.weights() && !m_automatic.nodes[id].weightsPinned &&
                                                !node.frontEnd &&
                                                std::ssize(node.weights()->kernel.values) >= fewestWeights)
                tuning.weightBits[node.name] = 4;
        return tuning;
    }

    bool reaches(const Trial& trial, bool safely) const
    {
        return (safely ? trial.safeSqnrDb : trial.point.sqnrDb) >= m_goal.minSqnrDb.value_or(-perfectSqnrDb) &&
               trial.point.agreementPct >= m_goal.minAgreementPct.value_or(0) &&
               trial.point.maxError <= m_goal.maxError.value_or(HUGE_VAL) &&
               trial.point.drop <= m_goal.maxDrop.value_or(HUGE_VAL);
    }

    /// Whether the format is the search's to choose: not the user's, the interface's, or a copy of its operand's.
    bool isFree(NodeId id) const
    {
        const auto computes = [&](const Port& port) { return computingNode(m_graph, port.node) == id; };
        const Node& node = m_graph[id];
        return !m_automatic.nodes[id].pinned && !node.isIndex &&
               !node.is<op::Input, op::Constant, op::LoopState, op::CallState, op::Reshape>() &&
               std::ranges::none_of(m_graph.outputs, computes) && !m_graph.isOutput(id);
    }

    QFormat formatIn(NodeId id, int bits) const
    {
        const NodeId source = keepsValues(m_graph[id]) && bits == 8 ? m_graph[id].inputs[0] : id;
        return chooseFormat(m_calibration.tensors[source], m_choices.settings.method, bits,
                            m_automatic.nodes[id].format.isSigned);
    }

    Tuning narrowest() const
    {
        Tuning tuning;
        for (const NodeId id : m_graph.layers()) {
            const NodePlan& plan = m_automatic.nodes[id];
            const bool couldBeNarrow = m_choices.settings.activationBits == 16 ||
                                       std::ranges::count(m_calibration.widenings, id, &Widening::node) > 0;
            if (couldBeNarrow && plan.format.bits == 16 && isFree(id) && !m_graph[id].inner)
                tuning.outputs[m_graph[id].name] = formatIn(id, 8);
            if (m_graph[id].weights() && plan.weights.bits == 16 && !plan.weightsPinned)
                tuning.weightBits[m_graph[id].name] = 8;
        }
        return tuning;
    }

    Plan planOf(const Tuning& tuning)
    {
        m_choices.tuning = tuning;
        return makePlan(m_calibration, m_choices);
    }

    Program programOf(const Plan& plan) const { return lower(m_calibration, plan, m_choices.settings); }

    /// The figures of accuracy alone.
    Trial simulate(const Tuning& tuning, const Program& program, bool remember)
    {
        const Comparison comparison = m_comparator.compare(program, {.layers = false, .remember = remember});
        if (const std::optional<std::string> undefined = undefinedSamplesText(comparison))
            throw Error(*undefined);
        const Assessment assessment = assess({m_graph, m_parts, m_samples, comparison}, m_goal.task);
        if (!m_start) {
            unmet(m_goal.demands(), assessment); // refuses what cannot be measured
            m_start = assessment;
        }
        const Fidelity& fidelity = assessment.fidelity;
        return {
            {tuning, fidelity.least(), assessment.agreementPct, {}, 0, fidelity.maxError(), assessment.measure.drop()},
            fidelity.steadyDb,
            steadySqnrDb(fidelity)};
    }

    Trial evaluate(const Tuning& tuning, bool remember = true)
    {
        const Plan plan = planOf(tuning);
        const Program program = programOf(plan);
        Trial trial = simulate(tuning, program, remember);
        trial.point.memory = m_meter(program);
        trial.point.wideBytes = wideBytes(m_graph, plan);
        trial.bytes = trial.point.wideBytes;
        for (const NodeId id : m_graph.layers())
            if (m_graph[id].weights() && plan.nodes[id].weights.bits == 4)
                trial.bytes -= std::ssize(m_graph[id].weights()->kernel.values) / 2;
        return trial;
    }

    /// By node.
    std::vector<CausedError> errorsOf(const Plan& plan, const Progress& progress) const
    {
        constexpr int localSamples = 32;
        const int count = m_graph.layers().size() > mostFollowedLayers ? localSamples : affordableSamples(m_graph);
        return causedErrors(m_calibration, plan, m_choices.settings.method, thinned(m_samples, count, m_graph),
                            {.atLogits = true, .splits = false}, progress);
    }

    /// After a softmax, a few undecided samples hold nearly all the error, so one plan can be lucky by decibels. Its
    /// logits' SQNR is steady, and what the softmax does to that is averaged over the plans on the way.
    double steadySqnrDb(const Fidelity& fidelity)
    {
        const double safeDb = fidelity.least(&Closeness::safeDb);
        m_softmaxLosses += noiseShare(safeDb - fidelity.steadyDb);
        return std::min(safeDb, fidelity.steadyDb - 10 * std::log10(m_softmaxLosses / ++m_simulations));
    }

    /// In running order: the layers whose binary point may move or, of many, those that cause the most error.
    std::vector<NodeId> shiftCandidates(const Plan& plan, const Progress& progress) const
    {
        std::vector<NodeId> ids = m_graph.layers();
        std::erase_if(
            ids, [&](NodeId id) { return !isFree(id) || plan.nodes[id].format.bits != 8 || keepsValues(m_graph[id]); });
        const std::size_t most = std::max(shiftBudget / m_graph.layers().size(), fewestShiftedLayers);
        if (ids.size() > most) {
            const std::vector<CausedError> errors = errorsOf(plan, progress);
            std::ranges::stable_sort(ids, {}, [&](NodeId id) { return errors[id].activationsDb; });
            ids.resize(most);
            std::ranges::sort(ids);
        }
        return ids;
    }

    Trial withBetterShifts(Trial best, const Progress& progress)
    {
        Plan plan = planOf(best.point.tuning);
        for (const NodeId id : shiftCandidates(plan, progress.part(0, 0.2))) {
            progress.report(0.2 + 0.8 * id / m_graph.size());
            const QFormat format = plan.nodes[id].format;
            for (const int fraction : {format.fraction - 1, format.fraction + 1}) {
                if (format.bits != 8 || fraction < QFormat::minFraction || fraction > QFormat::maxFraction)
                    continue;
                Tuning tuning = best.point.tuning;
                tuning.outputs[m_graph[id].name] = {8, fraction, format.isSigned};
                if (const Trial trial = simulate(tuning, programOf(planOf(tuning)), false);
                    trial.logitDb > best.logitDb + leastShiftGainDb && trial.point.sqnrDb > best.point.sqnrDb) {
                    best = evaluate(tuning);
                    plan = planOf(tuning);
                }
            }
        }
        return best;
    }

    /// The tensor, and those that only pass its values on and would round them again.
    std::vector<NodeId> withFollowers(NodeId id) const
    {
        std::vector<NodeId> ids{id};
        for (std::size_t next = 0; next < ids.size(); ++next) {
            const std::vector<NodeId>& followers = m_followers[ids[next]];
            ids.insert(ids.end(), followers.begin(), followers.end());
        }
        std::erase_if(ids, [&](NodeId member) { return !isFree(member); });
        return ids;
    }

    std::vector<Upgrade> rankedWidenings(const Tuning& tuning, const Progress& progress)
    {
        const Plan plan = planOf(tuning);
        std::vector<Upgrade> widenings;
        for (const CausedError& error : errorsOf(plan, progress)) {
            const NodeId id = error.node;
            const Node& node = m_graph[id];
            const bool follows = keepsValues(node) && plan.nodes[node.inputs[0]].format.bits == 8;
            if (isFree(id) && !follows && plan.nodes[id].format.bits == 8) {
                Upgrade& widening = widenings.emplace_back(Upgrade{id, false, noiseShare(error.activationsDb), 0});
                for (const NodeId member : withFollowers(id))
                    widening.bytes += m_graph[member].size();
            }
            if (!node.weights() || plan.nodes[id].weightsPinned)
                continue;
            constexpr double shareAtEightBits = 1.0 / 256;
            const auto count = static_cast<double>(node.weights()->kernel.values.size());
            const double noise = noiseShare(error.weightsDb);
            if (plan.nodes[id].weights.bits == 4)
                widenings.insert(widenings.end(),
                                 {{id, true, noise, count / 2, 8}, {id, true, noise * shareAtEightBits, count}});
            else if (plan.nodes[id].weights.bits == 8)
                widenings.push_back({id, true, noise, count});
        }
        std::ranges::stable_sort(widenings, std::greater{},
                                 [](const Upgrade& widening) { return widening.noise / widening.bytes; });
        return widenings;
    }

    Tuning with(Tuning tuning, const Upgrade& widening) const
    {
        if (widening.ofWeights)
            tuning.weightBits[m_graph[widening.node].name] =
                std::max(widening.bits, tuning.weightBits[m_graph[widening.node].name]);
        else
            for (const NodeId id : withFollowers(widening.node))
                tuning.outputs[m_graph[id].name] = formatIn(widening.node, 16);
        return tuning;
    }

    /// Applies those that fit the budgets, until the minimum is safely reached. Gives those that it applied.
    std::vector<Upgrade> widen(const Trial& start, const std::vector<Upgrade>& ranked, const Progress& progress)
    {
        std::vector<Upgrade> applied;
        Tuning tuning = start.point.tuning;
        double untried = 0;
        const std::size_t stride = std::max<std::size_t>(ranked.size() / wideningBatches, 1);
        for (std::size_t i = 0; i < ranked.size() && !(hasMinimum() && reaches(m_trials.back(), true)); i += stride) {
            progress.report(static_cast<double>(i) / static_cast<double>(ranked.size()));
            const auto batch = std::span(ranked).subspan(i, std::min(stride, ranked.size() - i));
            Tuning wider = tuning;
            for (const Upgrade& widening : batch)
                wider = with(std::move(wider), widening);
            if (m_goal.hasBudget() && !fits(m_meter(programOf(planOf(wider)))))
                continue;
            tuning = std::move(wider);
            for (const Upgrade& widening : batch) {
                applied.push_back(widening);
                untried += widening.noise;
            }
            if (untried >= leastStepShare * noiseShare(m_trials.back().logitDb)) {
                m_trials.push_back(evaluate(tuning));
                untried = 0;
            }
        }
        if (untried > 0)
            m_trials.push_back(evaluate(tuning));
        return applied;
    }

    /// The last widening may have been a large one that makes earlier ones needless.
    void dropNeedless(const Tuning& start, std::vector<Upgrade> applied, const Progress& progress)
    {
        constexpr std::size_t mostTried = 12;
        std::ranges::stable_sort(applied, std::greater{}, &Upgrade::bytes);
        const std::size_t tries = std::min(mostTried, applied.size());
        for (std::size_t tried = 0, i = 0; tried < tries; ++tried) {
            progress.report(static_cast<double>(tried) / static_cast<double>(tries));
            Tuning tuning = start;
            for (const Upgrade& widening : applied)
                if (&widening != &applied[i])
                    tuning = with(std::move(tuning), widening);
            if (const Trial trial = evaluate(tuning, false); reaches(trial, true)) {
                m_trials.push_back(trial);
                applied.erase(applied.begin() + static_cast<std::ptrdiff_t>(i));
            } else {
                ++i;
            }
        }
    }

    TuneResult result()
    {
        std::ranges::stable_sort(m_trials, {},
                                 [](const Trial& trial) { return std::pair(trial.bytes, -trial.point.sqnrDb); });
        const auto merit = [&](const Trial& trial) {
            const bool fitting = fits(trial.point.memory);
            const bool safe = hasMinimum() && reaches(trial, true);
            const double score = fitting && !safe ? trial.point.sqnrDb : -static_cast<double>(trial.bytes);
            return std::tuple(fitting, fitting && safe, fitting && reaches(trial, false), score);
        };
        const Trial& chosen = *std::ranges::max_element(m_trials, {}, merit);
        TuneResult result{.shortfall = shortfallOf(chosen.point, m_goal), .start = m_start.value_or(Assessment{})};
        for (const Trial& trial : m_trials) {
            if (&trial == &chosen)
                result.chosen = static_cast<int>(result.curve.size());
            if (&trial == &chosen || result.curve.empty() || trial.point.sqnrDb > result.curve.back().sqnrDb)
                result.curve.push_back(trial.point);
        }
        return result;
    }

    const Calibration& m_calibration;
    const Graph& m_graph;
    Choices m_choices;
    const Dataset& m_samples;
    const TuneGoal& m_goal;
    const MemoryMeter& m_meter;
    Comparator m_comparator;
    OutputParts m_parts;
    std::optional<Assessment> m_start;
    std::vector<std::vector<NodeId>> m_followers; ///< by node: those that only pass its values on
    Plan m_automatic;
    std::vector<Trial> m_trials;
    double m_softmaxLosses = 0;
    int m_simulations = 0;
};

} // namespace

std::string shortfallOf(const TunePoint& point, const TuneGoal& goal)
{
    std::vector<std::string> causes;
    if (point.memory.flashBytes > goal.maxFlashBytes.value_or(INT64_MAX))
        causes.push_back(fmt::format("the smallest plan needs {} bytes of flash, over the budget of {}",
                                     point.memory.flashBytes, *goal.maxFlashBytes));
    if (point.memory.ramBytes > goal.maxRamBytes.value_or(INT64_MAX))
        causes.push_back(fmt::format("the smallest plan needs {} bytes of RAM, over the budget of {}",
                                     point.memory.ramBytes, *goal.maxRamBytes));
    if (point.memory.milliseconds > goal.maxMilliseconds.value_or(HUGE_VAL))
        causes.push_back(fmt::format("the smallest plan takes about {:.3g} ms, over the budget of {}",
                                     point.memory.milliseconds, *goal.maxMilliseconds));
    if (causes.empty() && !(point.sqnrDb >= goal.minSqnrDb.value_or(-perfectSqnrDb)))
        causes.push_back(fmt::format("the best plan reaches {:.1f} dB, short of {}", point.sqnrDb,
                                     goal.minSqnrDb.value_or(-perfectSqnrDb)));
    if (causes.empty() && !(point.agreementPct >= goal.minAgreementPct.value_or(0)))
        causes.push_back(fmt::format("the best plan agrees on {:.2f} %, short of {}", point.agreementPct,
                                     goal.minAgreementPct.value_or(0)));
    if (causes.empty() && !(point.maxError <= goal.maxError.value_or(HUGE_VAL)))
        causes.push_back(
            fmt::format("the best plan's largest error is {:.4g}, over {}", point.maxError, goal.maxError.value_or(0)));
    if (causes.empty() && !(point.drop <= goal.maxDrop.value_or(HUGE_VAL)))
        causes.push_back(fmt::format("the best plan loses {:.4g} in the task's measure, more than {}", point.drop,
                                     goal.maxDrop.value_or(0)));
    return causes.empty() ? ""
                          : fmt::format("{} (pinned formats and those of the inputs and outputs were left alone)",
                                        fmt::join(causes, "; "));
}

TuneResult tune(const Calibration& calibration, const Choices& choices, const Dataset& samples, const TuneGoal& goal,
                const MemoryMeter& meter, const Progress& progress)
{
    for (const std::optional<double> bound : {goal.minSqnrDb, goal.minAgreementPct, goal.maxError, goal.maxDrop})
        if (std::isnan(bound.value_or(0)))
            refuse("the minimum to tune for is not a number");
    return Tuner(calibration, choices, samples, goal, meter).run(progress);
}

} // namespace binpoint
