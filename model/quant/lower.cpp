#include "model/quant/lower.h"

#include "model/graph/operation_facts.h"
#include "model/program/rounding.h"
#include "model/quant/drift.h"
#include "model/quant/integer_weights.h"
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
    Lowering(const Calibration& calibration, const Plan& plan, const Drifts& drifts, NodeId id)
        : m_calibration(calibration), m_graph(*calibration.graph), m_plan(plan), m_drifts(drifts), m_id(id),
          m_node(m_graph[id])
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

    void operator()(const op::Input&) { addRescale(m_arithmetic.format.fraction, 0); }

    void operator()(const op::Constant& constant)
    {
        Literals literals;
        std::ranges::transform(*constant.values, std::back_inserter(literals.values), Quantizer(m_arithmetic.format));
        m_arithmetic.rule = std::move(literals);
        addRescale(m_arithmetic.format.fraction, 0);
    }

    void operator()(const op::Conv&) { lowerWeights(); }
    void operator()(const op::Dense&) { lowerWeights(); }

    void operator()(const op::MatMul&)
    {
        addRescale(operand(0).fraction + operand(1).fraction, largest(0) * largest(1) * operandShape().back());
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
            addRescale(operand().fraction, largest() * (reduce.kind == op::Reduce::Kind::Sum ? length : 1));
    }

    void operator()(const op::Binary& binary)
    {
        using Kind = op::Binary::Kind;
        const int a = operand(0).fraction;
        const int b = operand(1).fraction;
        m_arithmetic.rule = Alignment{};
        if (binary.kind == Kind::PRelu) {
            m_arithmetic.rescales.by = Rescales::By::Sign;
            addRescale(a, largest(0));
        }
        if (binary.kind == Kind::PRelu || binary.kind == Kind::Multiply) {
            addRescale(a + b, largest(0) * largest(1));
        } else if (binary.kind == Kind::Divide) {
            // Flooring the quotient with one more fraction bit, then rounding that bit, rounds the exact quotient.
            const int lift = std::clamp(m_arithmetic.format.fraction + 1 - a + b, 0, widestAlignment(operand(0)));
            m_arithmetic.rule = Alignment{-lift, 0};
            addRescale(a + lift - b, 0x1p62);
        } else {
            const int common = std::min(std::max(a, b), std::min(a, b) + widestAlignment(operand(a < b ? 0 : 1)));
            m_arithmetic.rule = Alignment{std::min(a - common, 62), std::min(b - common, 62)};
            addRescale(binary.kind == Kind::Greater ? 0 : common,
                       std::ldexp(largest(0), common - a) + std::ldexp(largest(1), common - b));
        }
    }

    void operator()(const op::Unary& unary)
    {
        if (unary.curve.kind == Curve::Kind::Identity) {
            lowerMove();
            return;
        }
        m_arithmetic.rule = curveTable(unary.curve, operand(), m_arithmetic.format, spacings());
        addRescale(m_arithmetic.format.fraction, 0);
    }

    void operator()(const op::Softmax& softmax)
    {
        m_arithmetic.rule = exponentialTable(operand(), spacings());
        addRescale(16, splitAt(operandShape(), softmax.axes).length > UINT16_MAX ? 0x1p62 : 0x1p16);
    }

    void operator()(const op::Normalize& normalize)
    {
        const int length = splitAt(operandShape(), normalize.axes).length;
        const int guardBits = std::min(20, (60 - bitsFor(length)) / 2) - operand().bits;
        const double epsilon =
            std::ldexp(static_cast<double>(normalize.epsilon) * length, 2 * (operand().fraction + guardBits));
        const int gainBits = 60 - std::ilogb(std::sqrt(length));
        m_arithmetic.rule = Normalizer{guardBits, std::llround(std::clamp(epsilon, 1.0, 0x1p60)),
                                       std::llround(std::ldexp(std::sqrt(length), gainBits))};
        m_arithmetic.rescales.each = {Rescale::between(gainBits, m_arithmetic.format)};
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
        addRescale(operand().fraction + Interpolation::weightBits, std::ldexp(largest(), Interpolation::weightBits));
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
    double largest(int index = 0) const
    {
        return std::max<double>(-static_cast<double>(operand(index).lowest()), operand(index).highest());
    }

    /// Notes an exact value with this many fraction bits and at most this magnitude, on its way to the output format.
    void addRescale(int fraction, double bound)
    {
        const Rescale& added = m_arithmetic.rescales.each.emplace_back(Rescale::between(fraction, m_arithmetic.format));
        if (m_arithmetic.format != QFormat::index() && (m_arithmetic.format.isLong() || added.shift >= 32 ||
                                                        bound + static_cast<double>(added.half()) > INT32_MAX))
            m_arithmetic.accumulatorBits = 64;
        if (bound > 0x1p62)
            refuse(
                "layer '{}': its sums of 32-bit values can overflow 64 bits; give an operand or its weights fewer bits",
                m_node.name);
    }

    void lowerWeights()
    {
        const NodePlan& plan = m_plan.nodes[m_id];
        IntegerWeights weights =
            m_drifts.empty()
                ? integerWeights(m_node, plan, operand(), {}, {})
                : integerWeights(m_node, plan, operand(), m_calibration.refinements[m_id], m_drifts[m_node.inputs[0]]);
        const std::size_t depth = weights.kernel.size() / weights.bias.size();
        m_arithmetic.rescales.by = Rescales::By::Channel;
        for (std::size_t channel = 0; channel < weights.bias.size(); ++channel) {
            // Every partial sum, with or without the bias, lies between these two.
            double positive = 0;
            double negative = 0;
            for (const std::int16_t weight : std::span(weights.kernel).subspan(channel * depth, depth))
                (weight > 0 ? positive : negative) += std::abs(weight);
            const double highest = operand().highest();
            const double lowest = -static_cast<double>(operand().lowest());
            const double products =
                std::max(positive * highest + negative * lowest, positive * lowest + negative * highest);
            addRescale(operand().fraction + weights.fractions[channel],
                       products + std::abs(static_cast<double>(weights.bias[channel])));
        }
        m_arithmetic.rule = std::move(weights);
    }

    /// The reciprocals are precise to well under a step of the result, and in 8 bits small enough for 32-bit products.
    void lowerAverage(Average average)
    {
        const int fewest = average.reciprocals.begin()->first;
        const int most = average.reciprocals.rbegin()->first;
        const bool narrow = operand().bits == 8 && m_arithmetic.format.bits == 8 && most <= 1024;
        const bool isShift = fewest == most && std::has_single_bit(static_cast<unsigned>(most));
        const int precise = operand().isLong() ? 30 : std::min(20 + bitsFor(most), 29 + bitsFor(fewest));
        const int bits = isShift ? bitsFor(most) : narrow ? 22 : precise;
        double bound = 0;
        for (auto& [count, reciprocal] : average.reciprocals) {
            reciprocal = static_cast<std::int32_t>(std::lround(std::ldexp(1.0, bits) / count));
            bound = std::max(bound, largest() * count * reciprocal);
        }
        m_arithmetic.rule = std::move(average);
        addRescale(operand().fraction + bits, bound);
    }

    void lowerMove(int index = 0) { addRescale(operand(index).fraction, largest(index)); }

    const Calibration& m_calibration;
    const Graph& m_graph;
    const Plan& m_plan;
    const Drifts& m_drifts; ///< none unless the refinements apply
    NodeId m_id;
    const Node& m_node;
    Arithmetic m_arithmetic;
};

} // namespace

Program lower(const Calibration& calibration, const Plan& plan, const Settings& settings,
              const Preprocessing& preprocessing)
{
    const bool refined = settings.method == Method::Auto && !calibration.refinements.empty();
    const Drifts drifts = refined ? driftOf(calibration, plan) : Drifts{};
    Program program{calibration.graph, {}, preprocessing, settings.profile};
    for (NodeId id = 0; id < calibration.graph->size(); ++id)
        program.arithmetic.push_back(Lowering(calibration, plan, drifts, id).run());
    if (settings.profile == Profile::Nnom)
        nnom::adaptArithmetic(program, calibration, settings);
    return program;
}

} // namespace binpoint
