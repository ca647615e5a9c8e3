#include "model/quant/lower.h"

#include "model/graph/operation_facts.h"
#include "model/program/rounding.h"
#include "model/quant/drift.h"
#include "model/quant/integer_weights.h"
#include "model/quant/lower_spectrum.h"
#include "model/quant/profiles/nnom.h"
#include "model/quant/tables.h"
#include "model/sim/indexing.h"

#include <bit>

namespace binpoint {
namespace {

/// An operand shifted this far left still leaves room in 64 bits for a sum and its rounding.
int widestAlignment(QFormat operand)
{
    return operand.isLong() ? 30 : 44;
}

using Drifts = std::vector<std::vector<double>>;

int bitsFor(int count)
{
    return static_cast<int>(std::bit_width(static_cast<unsigned>(count - 1)));
}

class Lowering {
public:
    Lowering(const Calibration& calibration, const Plan& plan, bool refines, const Drifts& drifts, NodeId id)
        : m_calibration(calibration), m_graph(*calibration.graph), m_plan(plan), m_refines(refines), m_drifts(drifts),
          m_id(id), m_node(m_graph[id])
    {
    }

    Arithmetic run() &&
    {
        m_arithmetic.format = m_plan.nodes[m_id].format;
        const Quantizer quantize(m_arithmetic.format);
        m_arithmetic.low = quantize(m_node.clamp.low);
        for (const float ceiling : m_node.clamp.high)
            m_arithmetic.high.push_back(quantize(ceiling));
        dispatch(m_node, *this);
        return std::move(m_arithmetic);
    }

    void operator()(const op::Input&) { addNoRescale(); }

    void operator()(const op::Constant& constant)
    {
        Literals literals;
        std::ranges::transform(*constant.values, std::back_inserter(literals.values), Quantizer(m_arithmetic.format));
        m_arithmetic.rule = std::move(literals);
        addNoRescale();
    }

    void operator()(const op::Conv&) { lowerWeights(); }
    void operator()(const op::Dense&) { lowerWeights(); }

    void operator()(const op::MatMul&)
    {
        addRescale(operand(0).step() * operand(1).step(), largest(0) * largest(1) * operandShape().back());
    }

    void operator()(const op::Pool& pool)
    {
        if (pool.kind == op::Pool::Kind::Max) {
            lowerMove();
            return;
        }
        const Taps taps(m_graph, m_id);
        Average average;
        for (int pixel = 0; pixel < taps.pixels; ++pixel)
            average.reciprocals[taps.perPixel - static_cast<int>(std::ranges::count(taps.of(pixel), -1))] = 0;
        lowerAverage(std::move(average));
    }

    void operator()(const op::Reduce& reduce)
    {
        const int length = splitAt(operandShape(), reduce.axes).length;
        if (reduce.kind == op::Reduce::Kind::Mean)
            lowerAverage({{{length, 0}}});
        else
            addRescale(operand().step(), largest() * (reduce.kind == op::Reduce::Kind::Sum ? length : 1));
    }

    void operator()(const op::Binary& binary)
    {
        using Kind = op::Binary::Kind;
        m_arithmetic.rule = Alignment{};
        if (binary.kind == Kind::PRelu) {
            m_arithmetic.rescales.by = Rescales::By::Sign;
            lowerMove();
        }
        if (binary.kind == Kind::PRelu || binary.kind == Kind::Multiply) {
            addRescale(operand(0).step() * operand(1).step(), largest(0) * largest(1));
        } else if (binary.kind == Kind::Divide) {
            lowerQuotient();
        } else {
            const auto [alignment, unit] =
                operand(0).scale == operand(1).scale ? alignedByShifts() : alignedByFactors();
            m_arithmetic.rule = alignment;
            addRescale(binary.kind == Kind::Greater ? 1 : unit,
                       std::ldexp(largest(0) * alignment.factorA, -alignment.shiftA) +
                           std::ldexp(largest(1) * alignment.factorB, -alignment.shiftB));
        }
    }

    void operator()(const op::Unary& unary)
    {
        if (unary.curve.kind == Curve::Kind::Identity) {
            lowerMove();
            return;
        }
        if (unary.curve == Curve{Curve::Kind::Floor} && operand().isPlain()) {
            const int bits = std::clamp(operand().fraction, 0, 31);
            m_arithmetic.rule = WholePart{bits};
            addRescale(std::max(operand().step(), 1.0), std::ldexp(largest(), -bits));
            return;
        }
        m_arithmetic.rule = curveTable(unary.curve, operand(), m_arithmetic.format, spacings());
        addNoRescale();
    }

    void operator()(const op::Softmax& softmax)
    {
        m_arithmetic.rule = exponentialTable(operand(), spacings());
        addRescale(0x1p-16, splitAt(operandShape(), softmax.axes).length > UINT16_MAX ? 0x1p62 : 0x1p16);
    }

    void operator()(const op::Normalize& normalize)
    {
        const int length = splitAt(operandShape(), normalize.axes).length;
        const int guardBits = std::min(20, (60 - bitsFor(length)) / 2) - operand().bits;
        const double epsilon =
            std::ldexp(static_cast<double>(normalize.epsilon) * length / std::pow(operand().step(), 2), 2 * guardBits);
        const int gainBits = 60 - std::ilogb(std::sqrt(length));
        m_arithmetic.rule =
            Normalizer{guardBits, std::llround(std::clamp(epsilon, 1.0, 0x1p60)),
                       std::llround(std::ldexp(std::sqrt(length) / m_arithmetic.format.scale, gainBits))};
        m_arithmetic.rescales.each = {Rescale::between(gainBits, m_arithmetic.format)};
        m_arithmetic.rescales.each[0].zeroPoint = m_arithmetic.format.zeroPoint;
        m_arithmetic.accumulatorBits = 64;
    }

    void operator()(const op::Interpolate& interpolate)
    {
        Interpolation interpolation;
        for (const float position : interpolate.positions) {
            const std::int64_t scaled = std::llround(std::ldexp(position, Interpolation::weightBits));
            interpolation.lower.push_back(static_cast<int>(scaled >> Interpolation::weightBits));
            interpolation.weights.push_back(static_cast<int>(scaled % (1 << Interpolation::weightBits)));
        }
        m_arithmetic.rule = std::move(interpolation);
        addRescale(std::ldexp(operand().step(), -Interpolation::weightBits),
                   std::ldexp(largest(), Interpolation::weightBits));
    }

    void operator()(const op::Spectrum& spectrum)
    {
        m_arithmetic.rule = spectrumRule(spectrum, operand(), m_arithmetic.format);
        m_arithmetic.rescales.each = {{.zeroPoint = m_arithmetic.format.zeroPoint}};
        m_arithmetic.accumulatorBits = 64;
    }

    void operator()(const op::TopK& top)
    {
        if (top.givesIndices)
            addNoRescale();
        else
            lowerMove();
    }

    void operator()(const op::Pad& pad)
    {
        m_arithmetic.rule = Literals{{m_arithmetic.format.quantize(pad.value)}};
        lowerMove();
    }

    void operator()(const op::OneOf<op::Concat, op::LoopState> auto&)
    {
        m_arithmetic.rescales.by = Rescales::By::Operand;
        for (int i = 0; i < std::ssize(m_node.inputs); ++i)
            lowerMove(i);
    }

    void operator()(const op::View auto&) { lowerMove(); }
    void operator()(const op::OneOf<op::Gather, op::StepInput, op::StepOutput, op::CallState> auto&) { lowerMove(); }

private:
    QFormat operand(int index = 0) const { return m_plan.nodes[m_node.inputs[index]].format; }
    Spacings spacings() const { return m_plan.lowering < 2 ? Spacings::EvenOnly : Spacings::Either; }
    const Shape& operandShape() const { return m_graph[m_node.inputs[0]].shape; }
    /// It bounds the operand both before and after its zero point is taken off.
    double largest(int index = 0) const
    {
        const QFormat format = operand(index);
        return std::max<double>(-static_cast<double>(format.lowest()), format.highest()) + std::abs(format.zeroPoint);
    }

    /// For a result that is in its format already.
    void addNoRescale()
    {
        m_arithmetic.rescales.each.emplace_back();
        m_arithmetic.accumulatorBits = m_arithmetic.format.isLong() ? 64 : 32;
    }

    bool needsMultiplier(double unit) const
    {
        int exponent = 0;
        return m_arithmetic.format.zeroPoint != 0 || std::frexp(unit / m_arithmetic.format.step(), &exponent) != 0.5;
    }

    /// Notes an exact value that counts such units and has at most this magnitude, on its way to the output format.
    void addRescale(double unit, double bound)
    {
        const QFormat format = m_arithmetic.format;
        Rescale rescale = Rescale::between(format.fraction - std::ilogb(unit / format.step()), format);
        if (needsMultiplier(unit)) {
            // One bit less keeps the product of two bytes within 32 bits.
            const int bits = bound > 0x1p15 && bound <= 0x1p16 ? Rescale::multiplierBits - 1 : multiplierBitsFor(bound);
            rescale = Rescale::scaling(unit, format, bits).reduced();
        }
        add(rescale, bound * rescale.multiplier,
            bound * rescale.multiplier + std::abs(static_cast<double>(rescale.addend())), rescale.shift);
    }

    /// A multiplier loses bits before its product overflows, but not so many that it would be wrong.
    static int multiplierBitsFor(double bound)
    {
        constexpr int fewestBits = 10;
        return std::clamp(60 - std::ilogb(std::max(bound, 1.0)), fewestBits, Rescale::multiplierBits);
    }

    /// The product is what 64 bits must hold. The sum and the shift decide whether the accumulator needs as many.
    void add(const Rescale& rescale, double product, double sum, int shift)
    {
        m_arithmetic.rescales.each.push_back(rescale);
        if (m_arithmetic.format != QFormat::index() && (m_arithmetic.format.isLong() || shift >= 32 || sum > INT32_MAX))
            m_arithmetic.accumulatorBits = 64;
        if (product > 0x1p62)
            refuse(
                "layer '{}': its sums of 32-bit values can overflow 64 bits; give an operand or its weights fewer bits",
                m_node.name);
    }

    /// Each with the unit that both operands then count.
    std::pair<Alignment, double> alignedByShifts() const
    {
        const int a = operand(0).fraction;
        const int b = operand(1).fraction;
        const int common = std::min(std::max(a, b), std::min(a, b) + widestAlignment(operand(a < b ? 0 : 1)));
        return {{std::min(a - common, 62), std::min(b - common, 62)}, std::ldexp(double{operand(0).scale}, -common)};
    }

    /// The unit is the result's step times a power of two, so that no multiplier is needed after it.
    std::pair<Alignment, double> alignedByFactors() const
    {
        const int factorBits = std::max(operand(0).bits, operand(1).bits) == 8 ? 18 : 28;
        const double step = m_arithmetic.format.step();
        const double unit =
            std::ldexp(step, std::ilogb(std::max(operand(0).step(), operand(1).step()) / step) - factorBits);
        const auto factor = [&](int index) {
            return static_cast<std::int32_t>(std::lround(operand(index).step() / unit));
        };
        return {{0, 0, factor(0), factor(1)}, unit};
    }

    /// Flooring the quotient with one more fraction bit, then rounding that bit, rounds the exact quotient.
    void lowerQuotient()
    {
        const QFormat format = m_arithmetic.format;
        const double ratio = double{operand(0).scale} / operand(1).scale / format.scale;
        const int factorBits = ratio == 1 ? 0 : Rescale::multiplierBits;
        const int fraction = operand(0).fraction + factorBits - operand(1).fraction;
        const int lift = std::clamp(format.fraction + 1 - fraction, 0,
                                    widestAlignment(operand(0)) - (ratio == 1 ? 0 : factorBits + 1));
        m_arithmetic.rule = Alignment{-lift, 0, static_cast<std::int32_t>(std::lround(std::ldexp(ratio, factorBits)))};
        addRescale(std::ldexp(double{format.scale}, -fraction - lift), 0x1p62);
    }

    void lowerWeights()
    {
        const NodePlan& plan = m_plan.nodes[m_id];
        const Refinement* refinement = m_refines ? m_calibration.refinementFor(m_id, plan.weights.bits) : nullptr;
        const Refinement none;
        IntegerWeights weights = integerWeights(m_node, plan, operand(), refinement ? *refinement : none,
                                                m_drifts.empty() ? std::vector<double>() : m_drifts[m_node.inputs[0]]);
        const std::size_t depth = weights.kernel.size() / weights.bias.size();
        m_arithmetic.rescales.by = Rescales::By::Channel;
        const auto unitOf = [&](std::size_t channel) { return operand().step() * weights.format(channel).step(); };
        const bool scales = std::ranges::any_of(identityOrder(m_node.shape.back()),
                                                [&](int channel) { return needsMultiplier(unitOf(channel)); });
        for (std::size_t channel = 0; channel < weights.bias.size(); ++channel) {
            // Every partial sum, with or without the bias, lies between these two.
            double positive = 0;
            double negative = 0;
            for (const std::int16_t weight : std::span(weights.kernel).subspan(channel * depth, depth))
                (weight > 0 ? positive : negative) += std::abs(weight);
            const double highest = operand().highest() - operand().zeroPoint;
            const double lowest = operand().zeroPoint - static_cast<double>(operand().lowest());
            const double products =
                std::max(positive * highest + negative * lowest, positive * lowest + negative * highest);
            const double bound = products + std::abs(static_cast<double>(weights.bias[channel]));
            if (scales) {
                const Rescale rescale =
                    Rescale::scaling(unitOf(channel), m_arithmetic.format, multiplierBitsFor(bound));
                add(rescale, bound * rescale.multiplier, bound, 0);
            } else {
                addRescale(unitOf(channel), bound);
            }
        }
        m_arithmetic.rule = std::move(weights);
    }

    /// The reciprocals are precise to well under a step of the result, and in 8 bits small enough for 32-bit products.
    void lowerAverage(Average average)
    {
        const int fewest = average.reciprocals.begin()->first;
        const int most = average.reciprocals.rbegin()->first;
        const bool narrow = operand().bits == 8 && m_arithmetic.format.bits == 8 && most <= 1024;
        // The reciprocals take up the scales too.
        const double ratio = double{operand().scale} / m_arithmetic.format.scale;
        const double share = ratio > 1 ? ratio / 2 : ratio;
        const bool isShift = share == 1 && fewest == most && std::has_single_bit(static_cast<unsigned>(most));
        const int precise = operand().isLong() ? 30 : std::min(20 + bitsFor(most), 29 + bitsFor(fewest));
        const int bits = isShift ? bitsFor(most) : narrow ? 22 : precise;
        double bound = 0;
        for (auto& [count, reciprocal] : average.reciprocals) {
            reciprocal = static_cast<std::int32_t>(std::lround(std::ldexp(share, bits) / count));
            bound = std::max(bound, largest() * count * reciprocal);
        }
        m_arithmetic.rule = std::move(average);
        addRescale(std::ldexp(double{m_arithmetic.format.scale}, (ratio > 1 ? 1 : 0) - operand().fraction - bits),
                   bound);
    }

    void lowerMove(int index = 0) { addRescale(operand(index).step(), largest(index)); }

    const Calibration& m_calibration;
    const Graph& m_graph;
    const Plan& m_plan;
    bool m_refines;
    const Drifts& m_drifts; ///< none unless the refinements apply
    NodeId m_id;
    const Node& m_node;
    Arithmetic m_arithmetic;
};

} // namespace

Program lower(const Calibration& calibration, const Plan& plan, const Settings& settings,
              const Preprocessing& preprocessing)
{
    const bool refines = settings.method == Method::Auto;
    const Drifts drifts = refines && !calibration.refinements.empty() ? driftOf(calibration, plan) : Drifts{};
    Program program{calibration.graph, {}, preprocessing, settings.profile};
    for (NodeId id = 0; id < calibration.graph->size(); ++id)
        program.arithmetic.push_back(Lowering(calibration, plan, refines, drifts, id).run());
    if (settings.profile == Profile::Nnom)
        nnom::adaptArithmetic(program, calibration, settings);
    return program;
}

} // namespace binpoint
