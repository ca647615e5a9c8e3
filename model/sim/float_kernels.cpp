#include "model/graph/operation_facts.h"
#include "model/sim/indexing.h"
#include "model/sim/matrix.h"
#include "model/sim/spectrum_kernels.h"

#include <cmath>

namespace binpoint {
namespace {

using Kernel = FloatSimulator::Kernel;
using Operands = std::span<const float* const>;
using Result = std::span<float>;

void addBias(Result out, const std::vector<float>& bias)
{
    for (std::size_t start = 0; start < out.size(); start += bias.size())
        for (std::size_t channel = 0; channel < bias.size(); ++channel)
            out[start + channel] += bias[channel];
}

Kernel depthwiseKernel(Taps taps, const Weights& weights)
{
    const int channels = taps.channels;
    std::vector<float> byTap = transposed({{channels, taps.perPixel}, weights.kernel.values}, {1, 0}).values;
    return [taps = std::move(taps), byTap = std::move(byTap), bias = weights.bias, channels](Operands in, Result out) {
        for (int pixel = 0; pixel < taps.pixels; ++pixel) {
            float* sums = &out[pixel * channels];
            std::ranges::copy(bias, sums);
            const float* tap = byTap.data();
            for (const int source : taps.of(pixel)) {
                for (int channel = 0; source >= 0 && channel < channels; ++channel)
                    sums[channel] += in[0][source * channels + channel] * tap[channel];
                tap += channels;
            }
        }
    };
}

Kernel productKernel(Taps taps, std::shared_ptr<const Weights> weights)
{
    if (taps.groups == taps.channels && taps.groups == weights->kernel.shape[0])
        return depthwiseKernel(std::move(taps), *weights);
    return [taps = std::move(taps), weights = std::move(weights)](Operands in, Result out) {
        const int channels = weights->kernel.shape[0];
        const int perGroup = channels / taps.groups;
        const int depth = taps.depth();
        const int batch = std::min(taps.pixels, 128);
        std::vector<float> rows(static_cast<std::size_t>(batch) * depth);
        for (int first = 0; first < taps.pixels; first += batch)
            for (int group = 0; group < taps.groups; ++group) {
                const int count = std::min(batch, taps.pixels - first);
                taps.unfold(in[0], group, first, count, rows.data(), depth);
                multiplyByTransposed(rows.data(), &weights->kernel.values[group * perGroup * depth],
                                     &out[first * channels + group * perGroup], count, perGroup, depth, channels);
            }
        addBias(out, weights->bias);
    };
}

Kernel clamped(Kernel kernel, Clamp clamp)
{
    return [kernel = std::move(kernel), clamp = std::move(clamp)](Operands in, Result out) {
        kernel(in, out);
        const float low = clamp.low;
        if (clamp.high.size() == 1) {
            const float high = clamp.high[0];
            for (float& value : out)
                value = std::min(std::max(value, low), high);
            return;
        }
        for (std::size_t start = 0; start < out.size(); start += clamp.high.size())
            for (std::size_t channel = 0; channel < clamp.high.size(); ++channel)
                out[start + channel] = std::min(std::max(out[start + channel], low), clamp.high[channel]);
    };
}

class FloatKernels {
public:
    FloatKernels(const Graph& graph, NodeId id) : m_graph(graph), m_id(id), m_node(graph[id]) {}

    Kernel operator()(const op::Constant& constant) const
    {
        return [values = constant.values](Operands, Result out) { std::ranges::copy(*values, out.begin()); };
    }

    Kernel operator()(const op::Conv& conv) const { return productKernel({m_graph, m_id}, conv.weights); }
    Kernel operator()(const op::Dense& dense) const { return productKernel({m_graph, m_id}, dense.weights); }

    Kernel operator()(const op::Spectrum&) const { return floatSpectrumKernel(m_graph, m_id); }

    Kernel operator()(const op::MatMul&) const
    {
        const int rows = m_node.shape[m_node.rank() - 2];
        return [rows, columns = m_node.shape.back(), depth = operand().back()](Operands in, Result out) {
            std::ranges::fill(out, 0.0F);
            for (int row = 0; row * columns < std::ssize(out); ++row)
                for (int k = 0; k < depth; ++k)
                    for (int column = 0; column < columns; ++column)
                        out[row * columns + column] +=
                            in[0][row * depth + k] * in[1][(row / rows * depth + k) * columns + column];
        };
    }

    Kernel operator()(const op::Pool& pool) const
    {
        return [taps = Taps(m_graph, m_id), isMax = pool.kind == op::Pool::Kind::Max](Operands in, Result out) {
            std::ranges::fill(out, isMax ? -unbounded : 0);
            for (int pixel = 0; pixel < taps.pixels; ++pixel) {
                const Result results = out.subspan(static_cast<std::size_t>(pixel) * taps.channels, taps.channels);
                float count = 0;
                for (const int source : taps.of(pixel)) {
                    if (source < 0)
                        continue;
                    ++count;
                    const float* value = in[0] + std::ptrdiff_t{source} * taps.channels;
                    for (float& result : results)
                        result = isMax ? std::max(result, *value++) : result + *value++;
                }
                for (float& result : results)
                    result /= isMax ? 1 : count;
            }
        };
    }

    Kernel operator()(const op::Reduce& reduce) const
    {
        using Kind = op::Reduce::Kind;
        return [split = splitAt(operand(), reduce.axes), kind = reduce.kind](Operands in, Result out) {
            forEachLine(split, [&](int first, int line) {
                double result = in[0][first];
                for (int i = 1; i < split.length; ++i) {
                    const double value = in[0][first + i * split.inner];
                    result = kind == Kind::Max   ? std::max(result, value)
                             : kind == Kind::Min ? std::min(result, value)
                                                 : result + value;
                }
                out[line] = static_cast<float>(kind == Kind::Mean ? result / split.length : result);
            });
        };
    }

    Kernel operator()(const op::Binary& binary) const
    {
        using Kind = op::Binary::Kind;
        switch (binary.kind) {
        case Kind::Add:
            return pairwise(std::plus{});
        case Kind::Subtract:
            return pairwise(std::minus{});
        case Kind::Multiply:
            return pairwise(std::multiplies{});
        case Kind::Divide:
            return pairwise(std::divides{});
        case Kind::Maximum:
            return pairwise([](float a, float b) { return std::max(a, b); });
        case Kind::Minimum:
            return pairwise([](float a, float b) { return std::min(a, b); });
        case Kind::Greater:
            return pairwise([](float a, float b) { return a > b ? 1.0F : 0.0F; });
        case Kind::PRelu:
            break;
        }
        return pairwise([](float a, float b) { return a < 0 ? a * b : a; });
    }

    Kernel operator()(const op::Unary& unary) const
    {
        return [curve = unary.curve](Operands in, Result out) {
            if (curve.kind == Curve::Kind::Identity)
                std::copy_n(in[0], out.size(), out.begin());
            else
                std::transform(in[0], in[0] + out.size(), out.begin(),
                               [&](float x) { return static_cast<float>(curve(x)); });
        };
    }

    Kernel operator()(const op::Softmax& softmax) const
    {
        return [split = splitAt(operand(), softmax.axes)](Operands in, Result out) {
            forEachLine(split, [&](int first, int) {
                const int end = first + split.length * split.inner;
                float largest = -unbounded;
                double total = 0;
                for (int i = first; i < end; i += split.inner)
                    largest = std::max(largest, in[0][i]);
                for (int i = first; i < end; i += split.inner)
                    total += out[i] = std::exp(in[0][i] - largest);
                for (int i = first; i < end; i += split.inner)
                    out[i] = static_cast<float>(out[i] / total);
            });
        };
    }

    Kernel operator()(const op::Normalize& normalize) const
    {
        return [split = splitAt(operand(), normalize.axes), normalize](Operands in, Result out) {
            forEachLine(split, [&](int first, int) {
                const int end = first + split.length * split.inner;
                double sum = 0;
                double squares = 0;
                for (int i = first; normalize.centred && i < end; i += split.inner)
                    sum += in[0][i];
                const double mean = sum / split.length;
                for (int i = first; i < end; i += split.inner)
                    squares += (in[0][i] - mean) * (in[0][i] - mean);
                const double deviation = std::sqrt(squares / split.length + normalize.epsilon);
                for (int i = first; i < end; i += split.inner)
                    out[i] = deviation == 0 ? 0 : static_cast<float>((in[0][i] - mean) / deviation);
            });
        };
    }

    Kernel operator()(const op::Concat&) const
    {
        return [offsets = concatOffsets(m_graph, m_id)](Operands in, Result out) {
            auto next = out.begin();
            for (int outer = 0; next != out.end(); ++outer)
                for (std::size_t i = 0; i < in.size(); ++i) {
                    const int length = offsets[i + 1] - offsets[i];
                    next = std::copy_n(in[i] + std::ptrdiff_t{outer} * length, length, next);
                }
        };
    }

    Kernel operator()(const op::Interpolate& interpolate) const
    {
        return [split = splitAt(operand(), {interpolate.axis}), positions = interpolate.positions](Operands in,
                                                                                                   Result out) {
            auto next = out.begin();
            for (int outer = 0; outer < split.outer; ++outer)
                for (const float position : positions) {
                    const int lower = static_cast<int>(position);
                    const float weight = position - static_cast<float>(lower);
                    const float* a = in[0] + std::ptrdiff_t{outer * split.length + lower} * split.inner;
                    const float* b = lower + 1 < split.length ? a + split.inner : a;
                    for (int inner = 0; inner < split.inner; ++inner)
                        *next++ = a[inner] * (1 - weight) + b[inner] * weight;
                }
        };
    }

    Kernel operator()(const op::Pad& pad) const { return movingKernel(m_graph, m_id, pad.value); }

    Kernel operator()(const op::View auto&) const { return movingKernel(m_graph, m_id, 0.0F); }
    Kernel operator()(const op::OneOf<op::Gather, op::TopK> auto&) const { return movingKernel(m_graph, m_id, 0.0F); }

    // The simulator moves these values itself.
    Kernel operator()(const op::Input&) const { return nullptr; }
    Kernel operator()(const op::Carrier auto&) const { return nullptr; }

private:
    const Shape& operand() const { return m_graph[m_node.inputs[0]].shape; }

    Kernel pairwise(auto combine) const
    {
        return [a = broadcastElements(m_graph, m_id, 0), b = broadcastElements(m_graph, m_id, 1), combine](Operands in,
                                                                                                           Result out) {
            if (a.empty() && b.empty()) {
                std::transform(in[0], in[0] + out.size(), in[1], out.begin(), combine);
                return;
            }
            for (int i = 0; i < std::ssize(out); ++i)
                out[i] = combine(in[0][a.empty() ? i : a[i]], in[1][b.empty() ? i : b[i]]);
        };
    }

    const Graph& m_graph;
    NodeId m_id;
    const Node& m_node;
};

} // namespace

Kernel floatKernel(const Graph& graph, NodeId id)
{
    Kernel kernel = dispatch(graph[id], FloatKernels(graph, id));
    return graph[id].clamp.active() ? clamped(std::move(kernel), graph[id].clamp) : kernel;
}

} // namespace binpoint
