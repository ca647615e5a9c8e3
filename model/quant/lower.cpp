#include "model/quant/lower.h"

#include "model/quant/auto/drift.h"
#include "model/quant/integer_weights.h"
#include "model/quant/profiles/nnom.h"
#include "model/quant/rounding.h"
#include "model/quant/tables.h"
#include "model/sim/indexing.h"

#include <bit>

namespace binpoint {
namespace {

/// A 16-bit operand shifted this far left still leaves room in 64 bits for a sum and its rounding.
constexpr int widestAlignment = 44;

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

    Step run() &&
    {
        m_step.format = m_plan.nodes[m_id].format;
        const Quantizer quantize(m_step.format);
        m_step.low = quantize(m_node.clamp.low);
        for (const float ceiling : m_node.clamp.high)
            m_step.high.push_back(quantize(ceiling));
        std::visit([this](const auto& operation) { lower(operation); }, m_node.operation);
        return std::move(m_step);
    }

private:
    QFormat operand(int index = 0) const { return m_plan.nodes[m_node.inputs[index]].format; }
    const Shape& operandShape() const { return m_graph[m_node.inputs[0]].shape; }
    double largest(int index = 0) const
    {
        return std::max<double>(-static_cast<double>(operand(index).lowest()), operand(index).highest());
    }

    /// Notes an exact value with this many fraction bits and at most this magnitude, on its way to the output format.
    void addShift(int fraction, double bound)
    {
        const int shift = std::clamp(fraction - m_step.format.fraction, -17, 62);
        m_step.shifts.push_back(shift);
        if (m_step.format != QFormat::index() &&
            (shift >= 32 || bound + (shift > 0 ? std::ldexp(0.5, shift) : 0) > INT32_MAX))
            m_step.accumulatorBits = 64;
    }

    void lower(const op::Input&) { addShift(m_step.format.fraction, 0); }

    void lower(const op::Constant& constant)
    {
        Literals literals;
        std::ranges::transform(*constant.values, std::back_inserter(literals.values), Quantizer(m_step.format));
        m_step.data = std::move(literals);
        addShift(m_step.format.fraction, 0);
    }

    void lower(const op::Conv&) { lowerWeights(); }
    void lower(const op::Dense&) { lowerWeights(); }

    void lowerWeights()
    {
        const NodePlan& plan = m_plan.nodes[m_id];
        IntegerWeights weights =
            m_drifts.empty()
                ? integerWeights(m_node, plan, operand(), {}, {})
                : integerWeights(m_node, plan, operand(), m_calibration.refinements[m_id], m_drifts[m_node.inputs[0]]);
        const std::size_t depth = weights.kernel.size() / weights.bias.size();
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
            addShift(operand().fraction + weights.fractions[channel],
                     products + std::abs(static_cast<double>(weights.bias[channel])));
        }
        m_step.data = std::move(weights);
    }

    void lower(const op::MatMul&)
    {
        addShift(operand(0).fraction + operand(1).fraction, largest(0) * largest(1) * operandShape().back());
    }

    void lower(const op::Pool& pool)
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

    void lower(const op::Reduce& reduce)
    {
        const int length = splitAt(operandShape(), reduce.axes).length;
        if (reduce.kind == op::Reduce::Kind::Mean)
            lowerAverage({{{length, 0}}});
        else
            addShift(operand().fraction, largest() * (reduce.kind == op::Reduce::Kind::Sum ? length : 1));
    }

    /// The reciprocals are precise to well under a step of the result, and in 8 bits small enough for 32-bit products.
    void lowerAverage(Average average)
    {
        const int fewest = average.reciprocals.begin()->first;
        const int most = average.reciprocals.rbegin()->first;
        const bool narrow = operand().bits == 8 && m_step.format.bits == 8 && most <= 1024;
        const bool isShift = fewest == most && std::has_single_bit(static_cast<unsigned>(most));
        const int bits = isShift ? bitsFor(most) : narrow ? 22 : std::min(20 + bitsFor(most), 29 + bitsFor(fewest));
        double bound = 0;
        for (auto& [count, reciprocal] : average.reciprocals) {
            reciprocal = static_cast<std::int32_t>(std::lround(std::ldexp(1.0, bits) / count));
            bound = std::max(bound, largest() * count * reciprocal);
        }
        m_step.data = std::move(average);
        addShift(operand().fraction + bits, bound);
    }

    void lower(const op::Binary& binary)
    {
        using Kind = op::Binary::Kind;
        const int a = operand(0).fraction;
        const int b = operand(1).fraction;
        m_step.data = Alignment{};
        if (binary.kind == Kind::PRelu)
            addShift(a, largest(0));
        if (binary.kind == Kind::PRelu || binary.kind == Kind::Multiply) {
            addShift(a + b, largest(0) * largest(1));
        } else if (binary.kind == Kind::Divide) {
            // Flooring the quotient with one more fraction bit, then rounding that bit, rounds the exact quotient.
            const int lift = std::clamp(m_step.format.fraction + 1 - a + b, 0, widestAlignment);
            m_step.data = Alignment{-lift, 0};
            addShift(a + lift - b, 0x1p62);
        } else {
            const int common = std::min(std::max(a, b), std::min(a, b) + widestAlignment);
            m_step.data = Alignment{std::min(a - common, 62), std::min(b - common, 62)};
            addShift(binary.kind == Kind::Greater ? 0 : common,
                     std::ldexp(largest(0), common - a) + std::ldexp(largest(1), common - b));
        }
    }

    void lower(const op::Unary& unary)
    {
        if (unary.curve.kind == Curve::Kind::Identity) {
            lowerMove();
            return;
        }
        m_step.data = curveTable(unary.curve, operand(), m_step.format);
        addShift(m_step.format.fraction, 0);
    }

    void lower(const op::Softmax& softmax)
    {
        m_step.data = exponentialTable(operand());
        addShift(16, splitAt(operandShape(), softmax.axes).length > UINT16_MAX ? 0x1p62 : 0x1p16);
    }

    void lower(const op::Normalize& normalize)
    {
        const int length = splitAt(operandShape(), normalize.axes).length;
        const int guardBits = std::min(20, (60 - bitsFor(length)) / 2) - operand().bits;
        const double epsilon =
            std::ldexp(static_cast<double>(normalize.epsilon) * length, 2 * (operand().fraction + guardBits));
        const int gainBits = 60 - std::ilogb(std::sqrt(length));
        m_step.data = Normalizer{guardBits, std::llround(std::clamp(epsilon, 1.0, 0x1p60)),
                                 std::llround(std::ldexp(std::sqrt(length), gainBits))};
        m_step.shifts = {std::clamp(gainBits - m_step.format.fraction, -17, 62)};
        m_step.accumulatorBits = 64;
    }

    void lower(const op::Interpolate& interpolate)
    {
        Interpolation interpolation;
        for (const float position : interpolate.positions) {
            const std::int64_t scaled = std::llround(std::ldexp(position, Interpolation::weightBits));
            interpolation.lower.push_back(static_cast<int>(scaled >> Interpolation::weightBits));
            interpolation.weights.push_back(static_cast<int>(scaled % (1 << Interpolation::weightBits)));
        }
        m_step.data = std::move(interpolation);
        addShift(operand().fraction + Interpolation::weightBits, std::ldexp(largest(), Interpolation::weightBits));
    }

    void lower(const op::Pad& pad)
    {
        m_step.data = Literals{{m_step.format.quantize(pad.value)}};
        lowerMove();
    }

    void lower(const auto&) { lowerMove(); }

    void lowerMove()
    {
        const int moved = m_node.is<op::Gather>() ? 1 : static_cast<int>(m_node.inputs.size());
        for (int i = 0; i < moved; ++i)
            addShift(operand(i).fraction, largest(i));
    }

    const Calibration& m_calibration;
    const Graph& m_graph;
    const Plan& m_plan;
    const Drifts& m_drifts; ///< none unless the refinements apply
    NodeId m_id;
    const Node& m_node;
    Step m_step;
};

} // namespace

Program lower(const Calibration& calibration, const Plan& plan, const Settings& settings,
              const Preprocessing& preprocessing)
{
    const bool refined = settings.method == Method::Auto && !calibration.refinements.empty();
    const Drifts drifts = refined ? driftOf(calibration, plan) : Drifts{};
    Program program{calibration.graph, {}, preprocessing, settings.profile};
    for (NodeId id = 0; id < calibration.graph->size(); ++id)
        program.steps.push_back(Lowering(calibration, plan, drifts, id).run());
    if (settings.profile == Profile::Nnom)
        nnom::adaptSteps(program, calibration, settings);
    return program;
}

} // namespace binpoint
