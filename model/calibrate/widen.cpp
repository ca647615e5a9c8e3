#include "model/calibrate/widen.h"

#include "model/analysis/caused_errors.h"
#include "model/analysis/fidelity.h"
#include "model/base/units.h"
#include "model/calibrate/cost_model.h"
#include "model/data/subsets.h"
#include "model/graph/state.h"
#include "model/quant/lower.h"

#include <fmt/ranges.h>

#include <numeric>

// Errors of different layers add up, nearly. So each is measured alone, and those that remove the most for their price
// go first. Only a simulation of the whole plan decides whether they stay.

namespace binpoint {
namespace {

/// Twice the bits for one tensor and those that pass it on, or for one layer's weights.
struct Option {
    std::vector<Widening> widenings;
    bool changesOutput = false;
    double noise = 0;
    double price = 0;

    NodeId node() const { return widenings.front().node; }
    bool ofWeights() const { return widenings.front().ofWeights; }
    int bits() const { return widenings.front().bits; }
};

void applyTo(Widths& widths, const Option& option)
{
    for (const auto& [node, ofWeights, bits] : option.widenings) {
        int& width = (ofWeights ? widths.weights : widths.tensors)[node];
        width = std::max(width, bits);
    }
}

double noiseOf(const std::vector<Option>& options)
{
    return std::transform_reduce(options.begin(), options.end(), 0.0, std::plus{}, std::mem_fn(&Option::noise));
}

std::string priceText(const Cost& before, const Cost& after)
{
    const Cost extra = after - before;
    std::vector<std::string> prices;
    if (const double percent = 100 * extra.instructions / std::max(before.instructions, 1.0); percent >= 0.5)
        prices.push_back(fmt::format("{:.0f} % more time", percent));
    for (const auto& [bytes, memory] : {std::pair(extra.ramBytes, "RAM"), {extra.flashBytes, "flash"}})
        if (bytes >= 1)
            prices.push_back(fmt::format("{} of {}", bytesText(std::llround(bytes)), memory));
    return prices.empty() ? "next to nothing" : fmt::format("about {}", fmt::join(prices, ", "));
}

class Widener {
public:
    Widener(Calibration& calibration, const Dataset& samples, const Settings& settings)
        : m_calibration(calibration), m_graph(*calibration.graph), m_readers(m_graph.readers()),
          m_stateGroups(stateGroups(m_graph)), m_settings{.profile = settings.profile, .perTensor = settings.perTensor},
          m_samples(std::make_shared<const Dataset>(
              thinned(samples, m_graph.isStateful() ? samples.count : mostSamples, m_graph))),
          m_comparator(calibration.graph, m_samples, 0), m_parts(outputParts(calibration)), m_costs(m_graph),
          m_narrowWidths(makePlan(calibration, {m_settings})), m_start(stateNow()), m_state(m_start),
          m_narrow(m_start.cost)
    {
    }

    void reachGood(double belowDb, const Progress& progress)
    {
        constexpr int mostRounds = 5;
        constexpr double leastGainDb = 3;
        if (m_start.judgedDb >= belowDb)
            return;
        State best = m_start;
        for (int round = 0; round < mostRounds && m_state.judgedDb < safelyGoodSqnrDb; ++round) {
            const Progress part = progress.part(1 - std::exp2(-round), 1 - std::exp2(-round - 1));
            if (!adopt(neededOf(measured(optionsNow(), part))))
                break;
            if (m_state.judgedDb >= std::min(safelyGoodSqnrDb, best.judgedDb + leastGainDb))
                best = m_state;
        }
        finish(best, "widening as needed", best.judgedDb - m_start.judgedDb);
    }

    void spendBudget(const Progress& progress)
    {
        constexpr double plentyDb = 55;
        constexpr double leastGainDb = 0.3;
        std::vector<Option> options = optionsNow();
        Widths widths(m_state.plan);
        std::erase_if(options, [&](const Option& option) {
            return (option.changesOutput && option.bits() == 32) || !mayAfford(option, widths);
        });
        if (m_start.steadyDb < plentyDb && !options.empty())
            adopt(affordableOf(measured(std::move(options), progress)));
        const double gainDb = m_state.steadyDb - m_start.steadyDb;
        const bool pays = gainDb >= leastGainDb && m_state.judgedDb >= std::min(m_start.judgedDb, safelyGoodSqnrDb);
        finish(pays ? m_state : m_start, "widening within 5 %", gainDb);
    }

private:
    static constexpr int mostSamples = 256;

    struct State {
        std::vector<Widening> widenings;
        Plan plan;
        Cost cost;
        double judgedDb = 0;
        double steadyDb = 0;
    };

    State stateNow()
    {
        Plan plan = makePlan(m_calibration, {m_settings});
        const Program program = lower(m_calibration, plan, m_settings);
        const Fidelity fidelity = fidelityOf(m_comparator.compare(program, {.layers = false}), m_parts);
        const Cost cost = m_costs.total(Widths(plan), m_narrowWidths);
        return {m_calibration.widenings, std::move(plan), cost, fidelity.worstJudged().judgedDb(), fidelity.steadyDb};
    }

    /// Gives whether there were any, and they could be lowered.
    bool adopt(const std::vector<Option>& options)
    {
        for (const Option& option : options)
            m_calibration.widenings.insert(m_calibration.widenings.end(), option.widenings.begin(),
                                           option.widenings.end());
        try {
            if (!options.empty())
                m_state = stateNow();
            return !options.empty();
        } catch (const Error&) { // no accumulator holds them
            return false;
        }
    }

    void finish(const State& state, const char* name, double gainDb)
    {
        m_calibration.widenings = state.widenings;
        const bool applied = state.widenings.size() > m_start.widenings.size();
        m_calibration.techniques.push_back({name, applied, gainDb, applied ? detailOf(state) : "", false, true});
        m_start = state;
        m_state = m_start;
    }

    std::string detailOf(const State& state) const
    {
        int tensors = 0;
        int weights = 0;
        for (NodeId id = 0; id < m_graph.size(); ++id) {
            const NodePlan& before = m_start.plan.nodes[id];
            const NodePlan& after = state.plan.nodes[id];
            tensors += after.format.bits > before.format.bits && !m_graph[id].is<op::Reshape>() ? 1 : 0;
            weights += after.weights.bits > before.weights.bits ? 1 : 0;
        }
        std::vector<std::string> widened;
        if (tensors > 0)
            widened.push_back(fmt::format("{} tensor{}", tensors, tensors == 1 ? "" : "s"));
        if (weights > 0)
            widened.push_back(fmt::format("the weights of {} layer{}", weights, weights == 1 ? "" : "s"));
        return fmt::format("{}, for {}", fmt::join(widened, " and "), priceText(m_start.cost, state.cost));
    }

    std::optional<Option> tensorOption(NodeId id) const
    {
        const QFormat format = m_state.plan.nodes[id].format;
        const Node& node = m_graph[id];
        const bool isCopy = keepsValues(node) && m_state.plan.nodes[node.inputs[0]].format == format;
        if (format.bits == 32 || isCopy || (node.is<op::Constant>() && node.size() == 1))
            return std::nullopt;
        const int bits = 2 * format.bits;
        Option option{{{id, false, bits}}};
        const auto include = [&](NodeId other) {
            if (std::ranges::count(option.widenings, other, &Widening::node) == 0)
                option.widenings.push_back({other, false, bits});
        };
        for (const std::vector<NodeId>& group : m_stateGroups)
            if (std::ranges::binary_search(group, id))
                std::ranges::for_each(group, include);
        for (std::size_t next = 0; next < option.widenings.size(); ++next) {
            const NodeId source = option.widenings[next].node;
            option.changesOutput |= m_graph.isOutput(source);
            for (const NodeId reader : m_readers[source]) {
                if (bits == 32 && m_graph[reader].is<op::MatMul>())
                    return std::nullopt;
                if (keepsValues(m_graph[reader]) && m_graph[reader].inputs[0] == source)
                    include(reader);
            }
        }
        return option;
    }

    std::vector<Option> optionsNow() const
    {
        std::vector<Option> options;
        for (NodeId id = 0; id < m_graph.size(); ++id) {
            if (std::optional<Option> option = tensorOption(id))
                options.push_back(std::move(*option));
            if (m_graph[id].weights() && m_state.plan.nodes[id].weights.bits == 8)
                options.push_back({{{id, true, 16}}});
        }
        return options;
    }

    /// What the option adds to the nodes that it touches.
    Cost extraCost(const Option& option, Widths& widths) const
    {
        std::vector<NodeId> touched;
        std::vector<int> before;
        for (const auto& [node, ofWeights, bits] : option.widenings) {
            touched.push_back(node);
            touched.insert(touched.end(), m_readers[node].begin(), m_readers[node].end());
            before.push_back((ofWeights ? widths.weights : widths.tensors)[node]);
        }
        std::ranges::sort(touched);
        touched.erase(std::unique(touched.begin(), touched.end()), touched.end());
        const auto ofTouched = [&] {
            return std::transform_reduce(touched.begin(), touched.end(), Cost{}, std::plus{},
                                         [&](NodeId id) { return m_costs.ofNode(id, widths); });
        };
        const Cost narrow = ofTouched();
        applyTo(widths, option);
        const Cost extra = ofTouched() - narrow;
        for (std::size_t i = 0; i < before.size(); ++i)
            (option.ofWeights() ? widths.weights : widths.tensors)[option.widenings[i].node] = before[i];
        return extra;
    }

    /// What was needed counts against the budget, but may have gone beyond it.
    Cost limit() const
    {
        Cost most = m_narrow + budgetFor(m_narrow);
        for (double Cost::*figure :
             {&Cost::instructions, &Cost::vectorInstructions, &Cost::ramBytes, &Cost::flashBytes})
            most.*figure = std::max(most.*figure, m_start.cost.*figure);
        return most;
    }

    /// The peak of RAM takes a walk over the whole graph, but is no less than the widened tensor.
    bool mayAfford(const Option& option, Widths& widths) const
    {
        Cost least = m_start.cost + extraCost(option, widths);
        least.ramBytes = option.ofWeights() ? 0 : m_graph[option.node()].size() * (option.bits() / 8.0);
        return least.fitsWithin(limit());
    }

    /// Those that remove any error, the best bargain first.
    std::vector<Option> measured(std::vector<Option> options, const Progress& progress) const
    {
        constexpr double effortBudget = 1.5e10;
        const int enoughSamples = m_graph.isStateful() ? m_samples->count : 64;
        constexpr double ramWeight = 0.1; // a tensor seldom lies at the peak
        ErrorQuery query{.atLogits = true, .splits = false, .nodes = std::vector<bool>(m_graph.size())};
        for (const Option& option : options)
            query.nodes[option.node()] = true;
        const Dataset some =
            thinned(*m_samples, std::min(affordableSamples(m_graph, query, effortBudget), enoughSamples), m_graph);
        const std::vector<CausedError> errors =
            causedErrors(m_calibration, m_state.plan, Method::Auto, some, query, progress);
        Widths widths(m_state.plan);
        const Cost allowed = budgetFor(m_narrow);
        for (Option& option : options) {
            const CausedError& error = errors[option.node()];
            const double decibels = option.ofWeights() ? error.weightsDb : error.activationsDb;
            const Cost extra = extraCost(option, widths);
            option.noise = decibels < perfectSqnrDb ? noiseShare(decibels) : 0;
            option.price =
                std::max(std::max(extra.instructions / allowed.instructions,
                                  extra.vectorInstructions / allowed.vectorInstructions) +
                             extra.flashBytes / allowed.flashBytes + ramWeight * extra.ramBytes / allowed.ramBytes,
                         1e-6);
        }
        std::erase_if(options, [](const Option& option) { return option.noise == 0; });
        std::ranges::stable_sort(options, std::greater{},
                                 [](const Option& option) { return option.noise / option.price; });
        return options;
    }

    std::vector<Option> neededOf(std::vector<Option> ranked) const
    {
        double left = noiseOf(ranked);
        const double tolerated = left * std::min(0.5, noiseShare(safelyGoodSqnrDb - m_state.judgedDb));
        std::size_t count = 0;
        while (count < ranked.size() && left > tolerated)
            left -= ranked[count++].noise;
        ranked.resize(count);
        // The last may have been a large one that makes earlier ones needless.
        std::ranges::stable_sort(ranked, std::greater{}, &Option::price);
        std::vector<Option> needed;
        for (Option& option : ranked) {
            if (left + option.noise <= tolerated)
                left += option.noise;
            else
                needed.push_back(std::move(option));
        }
        return needed;
    }

    std::vector<Option> affordableOf(const std::vector<Option>& ranked) const
    {
        constexpr double trifle = 0.02; // of the error, shared among the options
        constexpr double worthLongShare = 0.25;
        constexpr std::size_t walkBudget = 20'000'000;
        const double total = noiseShare(m_start.steadyDb);
        Widths widths(m_state.plan);
        std::vector<Option> chosen;
        for (const Option& option :
             std::span(ranked).first(std::min(ranked.size(), walkBudget / m_graph.nodes.size()))) {
            if (option.noise <
                total * (option.bits() == 32 ? worthLongShare : trifle / static_cast<double>(ranked.size())))
                continue;
            Widths wider = widths;
            applyTo(wider, option);
            if (m_costs.total(wider, m_narrowWidths).fitsWithin(limit())) {
                widths = std::move(wider);
                chosen.push_back(option);
            }
        }
        return chosen;
    }

    Calibration& m_calibration;
    const Graph& m_graph;
    std::vector<std::vector<NodeId>> m_readers;
    std::vector<std::vector<NodeId>> m_stateGroups;
    Settings m_settings; ///< without the user's widths, which a later edit may take away
    std::shared_ptr<const Dataset> m_samples;
    Comparator m_comparator;
    OutputParts m_parts;
    CostModel m_costs;
    Widths m_narrowWidths;
    State m_start; ///< of the step that is being taken
    State m_state;
    Cost m_narrow; ///< before any widening
};

} // namespace

void widenIfBad(Calibration& calibration, const Dataset& samples, const Settings& settings, const Progress& progress)
{
    Widener(calibration, samples, settings).reachGood(badSqnrDb, progress);
}

void chooseWidenings(Calibration& calibration, const Dataset& samples, const Settings& settings,
                     const Progress& progress)
{
    Widener widener(calibration, samples, settings);
    widener.reachGood(safelyGoodSqnrDb, progress.part(0, 0.5));
    widener.spendBudget(progress.part(0.5, 1));
}

} // namespace binpoint
