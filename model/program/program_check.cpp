#include "model/program/program_check.h"

#include "model/base/context.h"
#include "model/base/overloaded.h"
#include "model/graph/graph_check.h"
#include "model/graph/operation_facts.h"

#include <algorithm>

namespace binpoint {
namespace {

/// What the table of program.h asks of each operation's rule and rescales.
class RuleCheck {
public:
    RuleCheck(const Node& node, const Arithmetic& arithmetic) : m_node(node), m_arithmetic(arithmetic) {}

    void operator()(const op::OneOf<op::Conv, op::Dense> auto& weighted) const
    {
        const IntegerWeights& weights = rule<IntegerWeights>();
        const std::size_t channels = weighted.weights->bias.size();
        if (weights.kernel.size() != weighted.weights->kernel.values.size() || weights.bias.size() != channels ||
            weights.fractions.size() != channels)
            refuse("its integer weights have another shape than its real ones");
        requireWithin(weights.kernel, {weights.bits});
        requireRescales(Rescales::By::Channel, channels);
    }

    void operator()(const op::Binary& binary) const
    {
        rule<Alignment>();
        if (binary.kind == op::Binary::Kind::PRelu)
            requireRescales(Rescales::By::Sign, 2);
        else
            requireOneRescale();
    }

    void operator()(const op::Pool& pool) const { checkReduction(pool.kind == op::Pool::Kind::Average); }
    void operator()(const op::Reduce& reduce) const { checkReduction(reduce.kind == op::Reduce::Kind::Mean); }

    void operator()(const op::Unary& unary) const
    {
        if (unary.curve.kind != Curve::Kind::Identity && !std::holds_alternative<WholePart>(m_arithmetic.rule))
            checkTable(m_arithmetic.format);
        requireOneRescale();
    }

    void operator()(const op::Softmax&) const
    {
        checkTable({16, 0, false});
        requireOneRescale();
    }

    void operator()(const op::Normalize&) const
    {
        if (rule<Normalizer>().epsilon < 1)
            refuse("its epsilon is below 1");
        requireOneRescale();
    }

    void operator()(const op::Interpolate& interpolate) const
    {
        const Interpolation& interpolation = rule<Interpolation>();
        if (interpolation.lower.size() != interpolate.positions.size() ||
            interpolation.weights.size() != interpolate.positions.size())
            refuse("it lacks a weight for some position");
        requireOneRescale();
    }

    void operator()(const op::Spectrum& spectrum) const
    {
        const SpectrumRule& found = rule<SpectrumRule>();
        if (found.window.size() != spectrum.window.size() ||
            std::ssize(found.turns) / 2 != complexCount(spectrum.length))
            refuse("its tables do not fit its transform");
        requireWithin(found.window, {16});
        requireWithin(found.bandWeights, {16, 0, false});
        requireOneRescale();
    }

    void operator()(const op::Constant&) const { checkLiterals(m_node.size()); }
    void operator()(const op::Pad&) const { checkLiterals(1); }

    void operator()(const op::OneOf<op::Concat, op::LoopState> auto&) const
    {
        requireRescales(Rescales::By::Operand, m_node.inputs.size());
    }

    void operator()(const op::View auto&) const { requireOneRescale(); }
    void operator()(const op::OneOf<op::Input, op::MatMul, op::Gather, op::TopK, op::StepInput, op::StepOutput,
                                    op::CallState> auto&) const
    {
        requireOneRescale();
    }

private:
    template <class Rule>
    const Rule& rule() const
    {
        const auto* found = std::get_if<Rule>(&m_arithmetic.rule);
        if (!found)
            refuse("its rule is not its operation's");
        return *found;
    }

    static void requireWithin(const auto& integers, QFormat format)
    {
        for (const std::int32_t integer : integers)
            if (integer < format.lowest() || integer > format.highest())
                refuse("it holds {}, which {} bits do not", integer, format.bits);
    }

    void requireRescales(Rescales::By by, std::size_t count) const
    {
        if (m_arithmetic.rescales.by != by || m_arithmetic.rescales.each.size() != count)
            refuse("it has {} rescales where it needs {}, or picks them by the wrong key",
                   m_arithmetic.rescales.each.size(), count);
    }

    void requireOneRescale() const { requireRescales(Rescales::By::Node, 1); }

    void checkReduction(bool averages) const
    {
        if (averages && rule<Average>().reciprocals.empty())
            refuse("its average has no reciprocal");
        requireOneRescale();
    }

    void checkTable(QFormat entries) const
    {
        const Table& table = rule<Table>();
        const std::int64_t span = std::int64_t{table.last} - table.first;
        const auto knotsTo = [&](std::int64_t size) {
            return size > 0 ? knotBelow(size - 1, table.octaveBits) + 1 : 0;
        };
        const std::int64_t lastEntry = table.octaveBits > 0 ? table.origin + knotsTo(table.last)
                                                            : (span + (1 << table.spacing) - 1) >> table.spacing;
        if (table.spacing < 0 || table.spacing > 12 || span < 0 || lastEntry >= std::ssize(table.entries) ||
            (table.octaveBits > 0 && table.origin < knotsTo(-std::int64_t{table.first})))
            refuse("its table's {} entries do not reach from {} to {}", table.entries.size(), table.first, table.last);
        requireWithin(table.entries, entries);
    }

    void checkLiterals(int count) const
    {
        const std::vector<std::int32_t>& values = rule<Literals>().values;
        if (std::ssize(values) != count)
            refuse("it has {} values where it needs {}", values.size(), count);
        requireWithin(values, m_arithmetic.format);
        requireOneRescale();
    }

    const Node& m_node;
    const Arithmetic& m_arithmetic;
};

void checkArithmetic(const Node& node, const Arithmetic& arithmetic)
{
    const QFormat format = arithmetic.format;
    if (node.isIndex && format != QFormat::index())
        refuse("it holds indices in {}", format.text());
    if (arithmetic.high.size() != node.clamp.high.size())
        refuse("it has {} integer ceilings for {} real ones", arithmetic.high.size(), node.clamp.high.size());
    const auto [lowestCeiling, highestCeiling] = std::ranges::minmax(arithmetic.high);
    if (arithmetic.low < format.lowest() || arithmetic.low > lowestCeiling || highestCeiling > format.highest())
        refuse("its limits, {} to {}, do not lie in {}", arithmetic.low, highestCeiling, format.text());
    const bool shiftsWord =
        arithmetic.accumulatorBits == 32 && !node.isIndex && (!node.weights() || arithmetic.rescales.arePlain());
    for (const Rescale& rescale : arithmetic.rescales.each)
        if (rescale.shift < (format.isLong() ? Rescale::leastShift : Rescale::leastShortShift) ||
            rescale.shift > (shiftsWord ? 31 : Rescale::mostShift))
            refuse("it shifts a sum of {} bits by {}", arithmetic.accumulatorBits, rescale.shift);
    dispatch(node, RuleCheck(node, arithmetic));
}

} // namespace

std::optional<std::string> programFault(const Program& program)
{
    const Graph& graph = *program.graph;
    if (std::optional<std::string> fault = graphFault(graph); fault || program.isFloat())
        return fault;
    if (program.arithmetic.size() != graph.nodes.size())
        return fmt::format("{} of the {} nodes are lowered", program.arithmetic.size(), graph.size());
    try {
        for (NodeId id = 0; id < graph.size(); ++id)
            concerning(fmt::format("node {} ('{}')", id, graph[id].name),
                       [&] { checkArithmetic(graph[id], program.arithmetic[id]); });
    } catch (const Error& error) {
        return error.what();
    }
    return std::nullopt;
}

} // namespace binpoint
