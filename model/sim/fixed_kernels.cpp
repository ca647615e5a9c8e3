#include "model/graph/operation_facts.h"
#include "model/program/rounding.h"
#include "model/sim/fixed_products.h"
#include "model/sim/indexing.h"
#include "model/sim/runtime_rules.h"
#include "model/sim/spectrum_kernels.h"

#include <bit>

namespace binpoint {
namespace {

using Kernel = FixedSimulator::Kernel;
using Operands = std::span<const std::int32_t* const>;
using Result = std::span<std::int32_t>;
using Wide = std::int64_t;

/// Rescales an exact value into a node's format.
struct Finish {
    Rescale how;
    Wide low;
    Wide high;
    Wide operandZero = 0; ///< where the value is an element of an operand

    std::int32_t operator()(Wide value) const
    {
        return static_cast<std::int32_t>(std::clamp(rescale(value - operandZero, how), low, high));
    }
};

Wide aligned(Wide value, int shift)
{
    return shift <= 0 ? value << -shift : rescale(value, shift);
}

Wide floorDivide(Wide a, Wide b)
{
    return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

Wide floorRoot(Wide value)
{
    auto root = static_cast<Wide>(std::sqrt(static_cast<double>(value)));
    while (root * root > value)
        --root;
    while ((root + 1) * (root + 1) <= value)
        ++root;
    return root;
}

class FixedKernels {
public:
    FixedKernels(const Program& program, NodeId id)
        : m_program(program), m_graph(*program.graph), m_id(id), m_node(m_graph[id]),
          m_arithmetic(program.arithmetic[id])
    {
    }

    Kernel operator()(const op::Input&) const { return nullptr; }

    Kernel operator()(const op::Constant&) const
    {
        return [values = data<Literals>().values](Operands, Result out) { std::ranges::copy(values, out.begin()); };
    }

    Kernel operator()(const op::Conv&) const { return fixedProductKernel(m_program, m_id); }
    Kernel operator()(const op::Dense&) const { return fixedProductKernel(m_program, m_id); }

    Kernel operator()(const op::Spectrum&) const { return fixedSpectrumKernel(m_program, m_id); }

    Kernel operator()(const op::MatMul&) const
    {
        const int rows = m_node.shape[m_node.rank() - 2];
        return [rows, columns = m_node.shape.back(), depth = operand().back(), finish = finish()](Operands in,
                                                                                                  Result out) {
            for (int row = 0; row * columns < std::ssize(out); ++row)
                for (int column = 0; column < columns; ++column) {
                    Wide sum = 0;
                    for (int k = 0; k < depth; ++k)
                        sum += Wide{in[0][row * depth + k]} * in[1][(row / rows * depth + k) * columns + column];
                    out[row * columns + column] = finish(sum);
                }
        };
    }

    Kernel operator()(const op::Pool& pool) const
    {
        const bool isMax = pool.kind == op::Pool::Kind::Max;
        return [taps = Taps(m_graph, m_id), isMax, average = isMax ? Average{} : data<Average>(),
                finish = finish()](Operands in, Result out) {
            std::vector<Wide> results(taps.channels);
            for (int pixel = 0; pixel < taps.pixels; ++pixel) {
                std::ranges::fill(results, isMax ? INT32_MIN : 0);
                int count = 0;
                for (const int source : taps.of(pixel)) {
                    if (source < 0)
                        continue;
                    ++count;
                    const std::int32_t* value = in[0] + std::ptrdiff_t{source} * taps.channels;
                    for (Wide& result : results)
                        result = isMax ? std::max<Wide>(result, *value++) : result + *value++;
                }
                const Wide factor = isMax ? 1 : average.reciprocals.at(count);
                std::ranges::transform(results, &out[pixel * taps.channels],
                                       [&](Wide result) { return finish(result * factor); });
            }
        };
    }

    Kernel operator()(const op::Reduce& reduce) const
    {
        using Kind = op::Reduce::Kind;
        const AxisSplit split = splitAt(operand(), reduce.axes);
        const Wide factor = reduce.kind == Kind::Mean ? data<Average>().reciprocals.at(split.length) : 1;
        return [split, kind = reduce.kind, factor, finish = finish()](Operands in, Result out) {
            forEachLine(split, [&](int first, int line) {
                Wide result = in[0][first];
                for (int i = 1; i < split.length; ++i) {
                    const Wide value = in[0][first + i * split.inner];
                    result = kind == Kind::Max   ? std::max(result, value)
                             : kind == Kind::Min ? std::min(result, value)
                                                 : result + value;
                }
                out[line] = finish(result * factor);
            });
        };
    }

    Kernel operator()(const op::Binary& binary) const
    {
        using Kind = op::Binary::Kind;
        const Finish done = finish(m_arithmetic.rescales.ofSign(false));
        switch (binary.kind) {
        case Kind::Add:
            return pairwise([=](Wide a, Wide b) { return done(a + b); });
        case Kind::Subtract:
            return pairwise([=](Wide a, Wide b) { return done(a - b); });
        case Kind::Multiply:
            return pairwise([=](Wide a, Wide b) { return done(a * b); });
        case Kind::Divide:
            return pairwise(
                [=](Wide a, Wide b) { return done(b == 0 ? std::clamp<Wide>(a, -1, 1) << 62 : floorDivide(a, b)); });
        case Kind::Maximum:
            return pairwise([=](Wide a, Wide b) { return done(std::max(a, b)); });
        case Kind::Minimum:
            return pairwise([=](Wide a, Wide b) { return done(std::min(a, b)); });
        case Kind::Greater:
            return pairwise([=](Wide a, Wide b) { return done(a > b ? 1 : 0); });
        case Kind::PRelu:
            break;
        }
        return pairwise([=, negative = finish(m_arithmetic.rescales.ofSign(true))](Wide a, Wide b) {
            return a < 0 ? negative(a * b) : done(a);
        });
    }

    Kernel operator()(const op::Unary&) const
    {
        if (const auto* table = std::get_if<Table>(&m_arithmetic.rule))
            return [table = *table](Operands in, Result out) {
                std::transform(in[0], in[0] + out.size(), out.begin(), std::cref(table));
            };
        if (const auto* whole = std::get_if<WholePart>(&m_arithmetic.rule))
            return [bits = whole->bits, finish = finish()](Operands in, Result out) {
                std::transform(in[0], in[0] + out.size(), out.begin(), [&](Wide x) { return finish(x >> bits); });
            };
        return [finish = finishMove()](Operands in, Result out) {
            std::transform(in[0], in[0] + out.size(), out.begin(), finish);
        };
    }

    Kernel operator()(const op::Softmax& softmax) const
    {
        return [split = splitAt(operand(), softmax.axes), table = data<Table>(), finish = finish()](Operands in,
                                                                                                    Result out) {
            forEachLine(split, [&](int first, int) {
                const int end = first + split.length * split.inner;
                std::int32_t largest = INT32_MIN;
                Wide total = 0;
                for (int i = first; i < end; i += split.inner)
                    largest = std::max(largest, in[0][i]);
                for (int i = first; i < end; i += split.inner)
                    total += out[i] = table(Wide{largest} - in[0][i]);
                for (int i = first; i < end; i += split.inner)
                    out[i] = finish((Wide{out[i]} << 16) / total);
            });
        };
    }

    Kernel operator()(const op::Normalize& normalize) const
    {
        return [split = splitAt(operand(), normalize.axes), centred = normalize.centred, rule = data<Normalizer>(),
                finish = finish()](Operands in, Result out) {
            forEachLine(split, [&](int first, int) {
                const int end = first + split.length * split.inner;
                const auto guarded = [&](int i) { return rescale(in[0][i], Rescale{-rule.guardBits, Rounding::Down}); };
                Wide sum = split.length / 2;
                for (int i = first; i < end; i += split.inner)
                    sum += guarded(i);
                const Wide mean = centred ? floorDivide(sum, split.length) : 0;
                Wide squares = rule.epsilon;
                for (int i = first; i < end; i += split.inner)
                    squares += (guarded(i) - mean) * (guarded(i) - mean);
                const int k = (std::countl_zero(static_cast<std::uint64_t>(squares)) - 2) / 2;
                const Wide factor = rule.gain / floorRoot(squares << (2 * k));
                Finish scaled = finish;
                scaled.how.shift = std::clamp(finish.how.shift - k, 0, Rescale::mostShift);
                for (int i = first; i < end; i += split.inner)
                    out[i] = scaled((guarded(i) - mean) * factor);
            });
        };
    }

    Kernel operator()(const op::Concat&) const
    {
        return [offsets = concatOffsets(m_graph, m_id), finishes = finishes()](Operands in, Result out) {
            auto next = out.begin();
            for (std::ptrdiff_t outer = 0; next != out.end(); ++outer)
                for (std::size_t i = 0; i < in.size(); ++i) {
                    const int length = offsets[i + 1] - offsets[i];
                    next = std::transform(in[i] + outer * length, in[i] + (outer + 1) * length, next, finishes[i]);
                }
        };
    }

    Kernel operator()(const op::Interpolate& interpolate) const
    {
        return [split = splitAt(operand(), {interpolate.axis}), rule = data<Interpolation>(),
                finish = finish()](Operands in, Result out) {
            auto next = out.begin();
            for (int outer = 0; outer < split.outer; ++outer)
                for (std::size_t i = 0; i < rule.lower.size(); ++i) {
                    const Wide weight = rule.weights[i];
                    const std::int32_t* a = in[0] + std::ptrdiff_t{outer * split.length + rule.lower[i]} * split.inner;
                    const std::int32_t* b = rule.lower[i] + 1 < split.length ? a + split.inner : a;
                    for (int inner = 0; inner < split.inner; ++inner)
                        *next++ = finish(a[inner] * ((1 << Interpolation::weightBits) - weight) + b[inner] * weight);
                }
        };
    }

    Kernel operator()(const op::Pad&) const
    {
        // The padding is already in the output format, so the operand is rescaled before it is moved.
        return [move = movingKernel(m_graph, m_id, data<Literals>().values[0]), size = elementCount(operand()),
                finish = finishMove()](Operands in, Result out) {
            std::vector<std::int32_t> rescaled(size);
            std::transform(in[0], in[0] + size, rescaled.begin(), finish);
            move(std::array<const std::int32_t*, 1>{rescaled.data()}, out);
        };
    }

    Kernel operator()(const op::LoopState&) const
    {
        return [finishes = finishes()](Operands in, Result out) {
            std::ranges::transform(out, out.begin(), finishes[in[0] ? 0 : 1]);
        };
    }

    Kernel operator()(const op::CallState&) const
    {
        return [rescale = moved(), zero = m_arithmetic.format.zeroPoint](Operands in, Result out) {
            if (!in[0])
                std::ranges::fill(out, zero);
            else if (rescale)
                rescale(in, out);
        };
    }

    Kernel operator()(const op::TopK& top) const
    {
        return top.givesIndices ? movingKernel(m_graph, m_id, std::int32_t{0}) : moved();
    }

    Kernel operator()(const op::View auto&) const { return moved(); }
    Kernel operator()(const op::OneOf<op::Gather, op::StepInput, op::StepOutput> auto&) const { return moved(); }

private:
    /// Moves values, or for steps and states leaves that to the simulator, and then rescales them.
    Kernel moved() const
    {
        Kernel move = movingKernel(m_graph, m_id, std::int32_t{0});
        if (m_program.format(m_node.inputs[0]) == m_arithmetic.format)
            return move;
        return [move = std::move(move), finish = finishMove()](Operands in, Result out) {
            if (move)
                move(in, out);
            std::ranges::transform(out, out.begin(), finish);
        };
    }

    template <class Data>
    const Data& data() const
    {
        return std::get<Data>(m_arithmetic.rule);
    }

    const Shape& operand() const { return m_graph[m_node.inputs[0]].shape; }
    Finish finish(const Rescale& how) const { return {how, m_arithmetic.low, m_arithmetic.high[0]}; }
    Finish finish() const { return finish(m_arithmetic.rescales.whole()); }

    Finish finishMove(int operand = 0) const
    {
        Finish result = finish(m_arithmetic.rescales.ofOperand(operand));
        result.operandZero = m_program.format(m_node.inputs[operand]).zeroPoint;
        return result;
    }

    std::vector<Finish> finishes() const
    {
        std::vector<Finish> result;
        for (int i = 0; i < std::ssize(m_node.inputs); ++i)
            result.push_back(finishMove(i));
        return result;
    }

    Kernel pairwise(auto combine) const
    {
        return [a = broadcastElements(m_graph, m_id, 0), b = broadcastElements(m_graph, m_id, 1),
                shifts = data<Alignment>(), combine](Operands in, Result out) {
            const auto [shiftA, shiftB, factorA, factorB] = shifts;
            const auto local = combine; // a copy cannot alias the result, so its fields stay in registers
            for (int i = 0; i < std::ssize(out); ++i)
                out[i] = local(aligned(Wide{factorA} * in[0][a.empty() ? i : a[i]], shiftA),
                               aligned(Wide{factorB} * in[1][b.empty() ? i : b[i]], shiftB));
        };
    }

    const Program& m_program;
    const Graph& m_graph;
    NodeId m_id;
    const Node& m_node;
    const Arithmetic& m_arithmetic;
};

/// Hands a kernel that computes its operands less their zero points. Those that move values take them off themselves.
Kernel withCentredOperands(Kernel kernel, const Program& program, NodeId id)
{
    const Node& node = (*program.graph)[id];
    std::vector<std::pair<std::int32_t, int>> zerosAndSizes;
    for (const NodeId input : node.inputs)
        zerosAndSizes.emplace_back(program.format(input).zeroPoint, (*program.graph)[input].size());
    if (!node.is<op::Conv, op::Dense, op::MatMul, op::Pool, op::Reduce, op::Binary, op::Normalize, op::Interpolate,
                 op::Spectrum>() ||
        std::ranges::all_of(zerosAndSizes, [](const auto& operand) { return operand.first == 0; }))
        return kernel;
    return [kernel = std::move(kernel), zerosAndSizes](Operands in, Result out) {
        std::vector<std::vector<std::int32_t>> centred(in.size());
        std::vector<const std::int32_t*> operands;
        for (std::size_t i = 0; i < in.size(); ++i) {
            centred[i].assign(in[i], in[i] + zerosAndSizes[i].second);
            for (std::int32_t& value : centred[i])
                value -= zerosAndSizes[i].first;
            operands.push_back(centred[i].data());
        }
        kernel(operands, out);
    };
}

} // namespace

Kernel fixedKernel(const Program& program, NodeId id)
{
    if (Kernel kernel = runtimeRuleKernel(program, id))
        return kernel;
    return withCentredOperands(dispatch((*program.graph)[id], FixedKernels(program, id)), program, id);
}

} // namespace binpoint
