#include "model/calibrate/possible_ranges.h"

#include "model/base/overloaded.h"
#include "model/graph/operation_facts.h"
#include "model/program/qformat.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace binpoint {
namespace {

Interval hullOf(Interval a, Interval b)
{
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Interval limitedTo(Interval a, Interval limits)
{
    return {std::clamp(a.low, limits.low, limits.high), std::clamp(a.high, limits.low, limits.high)};
}

Interval operator*(Interval a, Interval b)
{
    const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
    const auto [low, high] =
        std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
    return {low, high};
}

Interval clampOf(const Node& node)
{
    return {node.clamp.low, std::ranges::max(node.clamp.high)};
}

Interval rangeOfSums(const Weights& weights, Interval x)
{
    const std::size_t depth = weights.kernel.values.size() / weights.bias.size();
    Interval all{unbounded, -unbounded};
    for (std::size_t channel = 0; channel < weights.bias.size(); ++channel) {
        double positive = 0;
        double negative = 0;
        for (std::size_t k = channel * depth; k < (channel + 1) * depth; ++k)
            (weights.kernel.values[k] > 0 ? positive : negative) += weights.kernel.values[k];
        const Interval up = x * Interval{positive, positive};
        const Interval down = x * Interval{negative, negative};
        all = hullOf(all, {up.low + down.low + weights.bias[channel], up.high + down.high + weights.bias[channel]});
    }
    return all;
}

Interval rangeOfCurve(const Curve& curve, Interval x)
{
    constexpr double far = 1e30;
    if (curve.kind == Curve::Kind::Sin || curve.kind == Curve::Kind::Cos)
        return {-1, 1};
    // The others turn only at 0, or where they dip below it.
    Interval result{unbounded, -unbounded};
    for (const double at : {x.low, x.high, std::clamp(0.0, x.low, x.high)})
        if (const double y = curve(std::clamp(at, -far, far)); !std::isnan(y))
            result = hullOf(result, {y < -1e20 ? -unbounded : y, y > 1e20 ? unbounded : y});
    result.low = std::min<double>(result.low, curve.dip() > 0 ? -curve.dip() : unbounded);
    return result.low <= result.high ? result : Interval{};
}

/// By Parseval's theorem.
Interval rangeOfSpectrum(const op::Spectrum& spectrum, Interval x)
{
    using Kind = op::Spectrum::Kind;
    const double sample = std::max(-x.low, x.high) * (spectrum.removesMean ? 2 : 1) * (1 + std::abs(spectrum.emphasis));
    const double power =
        spectrum.length * sample * sample *
        std::inner_product(spectrum.window.begin(), spectrum.window.end(), spectrum.window.begin(), 0.0);
    if (spectrum.kind == Kind::Complex)
        return {-std::sqrt(power), std::sqrt(power)};
    const double weight = spectrum.bands ? std::ranges::max(spectrum.bands->values) : 1;
    const double level =
        weight * (spectrum.kind == Kind::Power ? power : std::sqrt(power * (spectrum.bands ? spectrum.bins() : 1)));
    const Interval raised{std::max(spectrum.offset, spectrum.floor),
                          std::max<double>(level + spectrum.offset, spectrum.floor)};
    if (!spectrum.takesLog())
        return spectrum.takesRoot ? Interval{std::sqrt(raised.low), std::sqrt(raised.high)} : raised;
    const Interval logs =
        Interval{std::log(raised.low), std::log(raised.high)} * Interval{spectrum.logGain, spectrum.logGain};
    return {logs.low + spectrum.logTerm, logs.high + spectrum.logTerm};
}

Interval rangeOfPair(const Node& node, Interval a, Interval b)
{
    using enum op::Binary::Kind;
    switch (node.as<op::Binary>()->kind) {
    case Add:
        return {a.low + b.low, a.high + b.high};
    case Subtract:
        return {a.low - b.high, a.high - b.low};
    case Multiply:
        return isSquare(node) ? limitedTo(a * b, {0, unbounded}) : a * b;
    case Divide:
        return b.low > 0 || b.high < 0 ? a * Interval{1 / b.high, 1 / b.low} : Interval{};
    case Maximum:
        return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Minimum:
        return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Greater:
        return {0, 1};
    case PRelu:
        break;
    }
    return hullOf(limitedTo(a, {0, unbounded}), limitedTo(a, {-unbounded, 0}) * b);
}

class RangeFinder {
public:
    explicit RangeFinder(const Graph& graph) : m_graph(graph), m_ranges(graph.size(), {{0, 0}}) {}

    std::vector<PossibleRange> run() &&
    {
        // A state that still grows after a few rounds may grow for ever, unless something on its way round bounds it.
        constexpr int patientRounds = 4;
        const bool hasFeedback = !m_graph.loops.empty() || m_graph.isStateful();
        for (int round = 0; spreadOnce(round > patientRounds) && hasFeedback; ++round) {
        }
        // What does bound it then comes round again.
        for (int round = 0; hasFeedback && round < patientRounds; ++round)
            spreadOnce(false);
        narrowToNeeds();
        return std::move(m_ranges);
    }

private:
    auto rules(const Node& node) const
    {
        const auto operand = [this, &node](int index = 0) { return m_ranges[node.inputs[index]].values; };
        const auto lengthOf = [this, &node](AxisRange axes) -> double {
            return splitAt(m_graph[node.inputs[0]].shape, axes).length;
        };
        return Overloaded{
            [](const op::Input&) { return Interval{}; },
            [=](const op::Spectrum& spectrum) { return rangeOfSpectrum(spectrum, operand()); },
            [](const op::Constant& constant) {
                return Interval{std::ranges::min(*constant.values), std::ranges::max(*constant.values)};
            },
            [=](const op::OneOf<op::Conv, op::Dense> auto& weighted) {
                return rangeOfSums(*weighted.weights, hullOf(operand(), {0, 0}));
            },
            [=, &node](const op::MatMul&) {
                const double depth = lengthOf({node.rank() - 1});
                return operand(0) * operand(1) * Interval{depth, depth};
            },
            [=](const op::Reduce& reduce) {
                const double count = reduce.kind == op::Reduce::Kind::Sum ? lengthOf(reduce.axes) : 1;
                return operand() * Interval{count, count};
            },
            [=, &node](const op::Binary&) { return rangeOfPair(node, operand(0), operand(1)); },
            [=](const op::Unary& unary) { return rangeOfCurve(unary.curve, operand()); },
            [](const op::Softmax&) {
                return Interval{0, 1};
            },
            [=](const op::Normalize& normalize) {
                return Interval{-std::sqrt(lengthOf(normalize.axes)), std::sqrt(lengthOf(normalize.axes))};
            },
            [=](const op::Pad& pad) {
                return hullOf(operand(), {pad.value, pad.value});
            },
            [=](const op::TopK& top) {
                return top.givesIndices ? Interval{0, lengthOf({top.axis}) - 1} : operand();
            },
            [=](const op::CallState&) {
                return hullOf(operand(), {0, 0});
            },
            [=, &node](const op::OneOf<op::Concat, op::LoopState> auto&) {
                Interval all = operand();
                for (int i = 1; i < std::ssize(node.inputs); ++i)
                    all = hullOf(all, operand(i));
                return all;
            },
            [=](const op::View auto&) { return operand(); },
            [=](const op::OneOf<op::Pool, op::Gather, op::Interpolate, op::StepInput, op::StepOutput> auto&) {
                return operand();
            }};
    }

    /// Gives whether anything changed.
    bool spreadOnce(bool givesUp)
    {
        bool changed = false;
        for (NodeId id = 0; id < m_graph.size(); ++id) {
            const Node& node = m_graph[id];
            const Interval before = m_ranges[id].values;
            Interval now = dispatch(node, rules(node));
            if (givesUp && node.is<op::LoopState, op::CallState>())
                now = {now.low < before.low ? -unbounded : before.low,
                       now.high > before.high ? unbounded : before.high};
            const Interval limited =
                limitedTo(limitedTo(limitedTo(now, clampOf(node)), limitsInCell(node)), limitsInFile(node));
            const auto isLoose = [&](NodeId input) { return m_ranges[input].isLoose; };
            const bool sums = node.is<op::Conv, op::Dense, op::MatMul>() ||
                              (node.is<op::Reduce>() && node.as<op::Reduce>()->kind == op::Reduce::Kind::Sum);
            const bool isBounded = node.fileScale || clampOf(node).isFinite() ||
                                   node.is<op::Softmax, op::Normalize>() ||
                                   (node.is<op::Unary>() && rangeOfCurve(node.as<op::Unary>()->curve, {}).isFinite());
            m_ranges[id] = {limited, !isBounded && (sums || std::ranges::any_of(node.inputs, isLoose))};
            changed |= limited != before;
        }
        return changed;
    }

    static Interval limitsInFile(const Node& node)
    {
        if (!node.fileScale)
            return {};
        const QFormat format = QFormat::of(*node.fileScale);
        return {format.lowestReal(), format.highestReal()};
    }

    /// Intervals cannot see that gates blend, and that an LSTM's c gains less than 1 in a step.
    Interval limitsInCell(const Node& node) const
    {
        const Cell* cell = node.loop < 0 ? nullptr : m_graph.loops[node.loop].cell.get();
        if (!cell || cell->activation.kind != Curve::Kind::Tanh || (node.part != "h" && node.part != "c"))
            return {};
        double start = 0;
        bool carries = false;
        for (const Node& state : m_graph.nodes)
            if (state.loop == node.loop && state.is<op::LoopState>() && &m_graph[state.inputs[1]] == &node) {
                const Interval initial = m_ranges[state.inputs[0]].values;
                start = std::max(-initial.low, initial.high);
                carries = m_graph[computingNode(m_graph, state.inputs[0])].is<op::CallState>();
            }
        if (node.part == "c" && carries)
            return {};
        const double limit = node.part == "c" ? start + m_graph.loops[node.loop].steps
                             : carries        ? 1
                                              : std::max(start, 1.0);
        return {-limit, limit};
    }

    /// What lies beyond the knee of a sigmoid may as well saturate before it.
    void narrowToNeeds()
    {
        const std::vector<PossibleRange> possible = m_ranges;
        std::vector<std::optional<Interval>> needs(m_graph.size());
        for (const Port& port : m_graph.outputs)
            needs[port.node] = Interval{};
        for (const Node& node : m_graph.nodes)
            if (node.is<op::LoopState, op::CallState>())
                needs[node.inputs.back()] = Interval{};
        for (NodeId id = m_graph.size() - 1; id >= 0; --id) {
            const Node& node = m_graph[id];
            const Interval need =
                limitedTo(limitedTo(needs[id].value_or(Interval{}), clampOf(node)), limitsInFile(node));
            if (const Interval narrow = limitedTo(possible[id].values, need);
                need.isFinite() && !node.is<op::Constant>())
                m_ranges[id] = {narrow, false};
            for (std::size_t i = 0; i < node.inputs.size(); ++i) {
                const Interval wanted = needOf(node, need, possible[node.inputs[node.inputs.size() - 1 - i]].values);
                needs[node.inputs[i]] = hullOf(needs[node.inputs[i]].value_or(wanted), wanted);
            }
        }
    }

    /// What a node needs of an operand, given what is needed of itself and the range of its other operand.
    static Interval needOf(const Node& node, Interval own, Interval other)
    {
        constexpr double sigmoidKnee = 15.5;
        constexpr double tanhKnee = 7.75;
        if (const auto* unary = node.as<op::Unary>())
            return unary->curve == Curve{}                       ? own
                   : unary->curve == Curve{Curve::Kind::Sigmoid} ? Interval{-sigmoidKnee, sigmoidKnee}
                   : unary->curve == Curve{Curve::Kind::Tanh}    ? Interval{-tanhKnee, tanhKnee}
                                                                 : Interval{};
        if (const auto* binary = node.as<op::Binary>(); binary && binary->kind == op::Binary::Kind::Add)
            return {own.low - other.high, own.high - other.low};
        return node.is<op::Reshape, op::Transpose, op::Slice, op::Concat>() ? own : Interval{};
    }

    const Graph& m_graph;
    std::vector<PossibleRange> m_ranges;
};

} // namespace

std::vector<PossibleRange> possibleRanges(const Graph& graph)
{
    return RangeFinder(graph).run();
}

} // namespace binpoint
