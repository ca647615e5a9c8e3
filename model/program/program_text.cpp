#include "model/program/program_text.h"

#include "model/graph/graph_text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace binpoint {
namespace {

std::string listText(const auto& values)
{
    constexpr std::size_t longest = 8;
    if (values.size() <= longest)
        return fmt::format("[{}]", fmt::join(values, ", "));
    const auto [least, greatest] = std::ranges::minmax(values);
    return fmt::format("[{} from {} to {}]", values.size(), least, greatest);
}

std::string rescalesText(const Rescales& rescales)
{
    constexpr EnumNames<Rescales::By, 4> keys{{"node", "channel", "operand", "sign"}};
    if (!rescales.arePlain()) {
        std::vector<std::int32_t> multipliers(rescales.each.size());
        std::ranges::transform(rescales.each, multipliers.begin(), &Rescale::multiplier);
        return fmt::format("by {}: multipliers {}, shifts {}", keys[rescales.by], listText(multipliers),
                           listText(rescales.shifts()));
    }
    if (rescales.by == Rescales::By::Node)
        return fmt::format("shift {}{}", rescales.whole().shift,
                           rescales.whole().rounding == Rounding::Down ? ", rounded down" : "");
    return fmt::format("shifts by {} {}", keys[rescales.by], listText(rescales.shifts()));
}

struct RuleText {
    std::string operator()(std::monostate) const { return {}; }
    std::string operator()(const IntegerWeights& weights) const
    {
        return fmt::format("{}-bit weights {}, bias {}", weights.bits, listText(weights.kernel),
                           listText(weights.bias));
    }
    std::string operator()(const Alignment& alignment) const
    {
        if (alignment.factorA != 1 || alignment.factorB != 1)
            return fmt::format("operands times {} and {}, shifted by {} and {}", alignment.factorA, alignment.factorB,
                               alignment.shiftA, alignment.shiftB);
        return fmt::format("operands shifted by {} and {}", alignment.shiftA, alignment.shiftB);
    }
    std::string operator()(const Average& average) const { return fmt::format("reciprocals {}", average.reciprocals); }
    std::string operator()(const Table& table) const
    {
        return fmt::format("table for {} to {} {} {}", table.first, table.last,
                           table.octaveBits > 0 ? fmt::format("with {} knots to an octave", 1 << table.octaveBits)
                                                : fmt::format("in steps of {}", 1 << table.spacing),
                           listText(table.entries));
    }
    std::string operator()(const Normalizer& rule) const
    {
        return fmt::format("{} guard bits, epsilon {}, gain {}", rule.guardBits, rule.epsilon, rule.gain);
    }
    std::string operator()(const Interpolation& rule) const
    {
        return fmt::format("places {}, weights {}", listText(rule.lower), listText(rule.weights));
    }
    std::string operator()(const Literals& literals) const { return "values " + listText(literals.values); }
    std::string operator()(const WholePart& rule) const { return fmt::format("drops {} bits", rule.bits); }
    std::string operator()(const SpectrumRule& rule) const
    {
        return fmt::format("frames of {} bits, radices {}, multiplier {}, addend {}, shift {}", rule.frameBits,
                           listText(rule.radices), rule.multiplier, rule.addend, rule.shift);
    }
    std::string operator()(const TruncatedAverage&) const { return "a truncated average"; }
    std::string operator()(const BaseTwoShares&) const { return "shares in base 2"; }
    std::string operator()(const GatedBlend& rule) const
    {
        return fmt::format("blended with %{} by %{}", rule.h, rule.z);
    }
};

} // namespace

std::string programText(const Program& program)
{
    if (program.isFloat())
        return graphText(*program.graph);
    std::string text = fmt::format("plan {:08x}, {} profile\n", planHash(program), profileNames[program.profile]);
    for (NodeId id = 0; id < program.graph->size(); ++id) {
        const Arithmetic& arithmetic = program.arithmetic[id];
        const std::string rule = arithmetic.runtimeRule.index() > 0 ? std::visit(RuleText{}, arithmetic.runtimeRule)
                                                                    : std::visit(RuleText{}, arithmetic.rule);
        text +=
            fmt::format("{}\n    {} from {} to {}; {} bits, {}{}\n", nodeText(*program.graph, id),
                        arithmetic.format == QFormat::index() ? "indices" : arithmetic.format.text(), arithmetic.low,
                        arithmetic.high.size() == 1 ? std::to_string(arithmetic.high[0]) : listText(arithmetic.high),
                        arithmetic.accumulatorBits, rescalesText(arithmetic.rescales), rule.empty() ? "" : "; " + rule);
    }
    return text;
}

} // namespace binpoint
