#include "codegen/c/kernel_sets/sliding.h"

#include "codegen/c/kernel_sets/lanes.h"
#include "codegen/c/kernel_sets/nibbles.h"
#include "codegen/c/kernels/result.h"
#include "codegen/c/kernels/window_loops.h"

#include <array>

namespace binpoint::c {
namespace {

constexpr int windowSide = 3;
constexpr int windowTaps = windowSide * windowSide;
/// A shorter row is unrolled whole.
constexpr int longestUnrolledRow = 5;

struct SlideAxis {
    WindowAxis window;
    int inputs = 1;
    int outputs = 1;

    SlideAxis(const Layer& layer, int axis)
        : window(layer.node().as<op::Conv>()->window[axis]), inputs(layer.operand().shape[axis + 1]),
          outputs(layer.node().shape[axis + 1])
    {
    }

    int origin(int output) const { return output * window.stride - window.padBefore; }
    /// The last output's taps behind the input.
    int overshoot() const { return std::max(origin(outputs - 1) + windowSide - inputs, 0); }
    bool slides() const
    {
        return window.size == windowSide && window.dilation == 1 && window.spread == 1 && window.stride <= 2 &&
               window.padBefore <= 1 && overshoot() <= 1 && outputs > 1;
    }
    /// The outputs whose last tap lies on the input.
    int wholeOutputs() const { return outputs - overshoot(); }
};

WeightStore slideWeights(const Weighted& weighted)
{
    return {Type::I8, weighted.hasNibbles(), weighted.outputs * windowTaps};
}

class SlideWriter {
public:
    SlideWriter(const Layer& layer, int centre)
        : m_layer(layer), m_weighted(layer), m_y(layer, 0), m_x(layer, 1), m_centre(centre),
          m_padding(m_weighted.paddingValue - centre)
    {
    }

    KernelText write() &&
    {
        slideWeights(m_weighted).unpack(m_code, "0");
        m_batch = m_code.loop("n", m_layer.node().shape[0]);
        m_row = m_layer.byRows ? "row" : m_code.loop("oy", m_y.outputs);
        const bool hasTop = m_y.window.padBefore > 0;
        if (hasTop) {
            m_code.open("if ({} == 0)", m_row);
            writeRow(1, windowSide);
            m_code.otherwise();
        }
        if (m_y.overshoot() > 0) {
            m_code.open("if ({} == {})", m_row, m_y.outputs - 1);
            writeRow(0, windowSide - 1);
            m_code.otherwise();
        }
        writeRow(0, windowSide);
        return {m_code.finish()};
    }

private:
    /// The taps of the window's rows from m_first up to m_end, in one column of the input.
    std::string columnAt(const std::string& position) const
    {
        std::vector<std::string> taps;
        for (int row = 0; row < windowSide; ++row)
            taps.push_back(position.empty() || row < m_first || row >= m_end
                               ? std::to_string(m_padding)
                               : linear({{fmt::format("x[{}]", linear({{position, m_weighted.inputs}},
                                                                      std::int64_t{row - m_first} * m_x.inputs *
                                                                          m_weighted.inputs))}},
                                        -m_centre));
        return fmt::format("model_column({})", joined(taps, ", "));
    }

    static std::string plus(const std::string& sum, int tap, const std::string& column = "column")
    {
        return fmt::format("model_column_dot({}, {}, window, {})", sum, column, tap);
    }

    std::string plusPadding(const std::string& sum, int tap) const
    {
        return m_padding == 0 ? sum : plus(sum, tap, columnAt({}));
    }

    void store(const std::string& output)
    {
        m_code.line("y[{}] = {};", linear({{output, m_layer.outputPitch}}), m_weighted.result("sum"));
    }

    /// `next` has the first tap of an output, and `sum` its first two.
    void writeRow(int first, int end)
    {
        m_first = first;
        m_end = end;
        const int pad = m_x.window.padBefore;
        const bool skips = m_x.window.stride == 2;
        const std::string top =
            m_layer.byRows || first > 0 ? "0" : linear({{m_row, m_y.window.stride}}, -m_y.window.padBefore);
        m_code.open("for (int c = 0; c < {}; ++c)", m_weighted.outputs);
        m_code.line("const model_window_t window = model_window(weights + c * {});", windowTaps);
        m_weighted.declareChannel(m_code, "c", "c");
        m_code.line("const {} *x = {};", arenaTypeName(m_layer.operandType()),
                    advanced("in", linear({{linear({{m_batch, m_y.inputs}, {top}}),
                                            std::int64_t{m_x.inputs} * m_weighted.inputs},
                                           {"c"}})));
        m_code.line("{} *y = {};", arenaTypeName(m_layer.type()),
                    advanced("out", linear({{linear({{m_batch, m_y.outputs}, {m_layer.byRows ? "0" : m_row}}),
                                             std::int64_t{m_x.outputs} * m_layer.outputPitch},
                                            {"c"}})));
        m_code.line("int32_t next = {};", pad > 0 ? plusPadding("start", 0) : plus("start", 0, columnAt("0")));
        if (skips) {
            m_code.add("model_column_t column;\nint32_t sum;");
        } else {
            m_code.line("model_column_t column = {};", columnAt(std::to_string(1 - pad)));
            m_code.line("int32_t sum = {};\nnext = {};", plus("next", 1), plus("start", 0));
        }
        m_code.line("MODEL_UNROLL({})", m_x.wholeOutputs() <= longestUnrolledRow ? longestUnrolledRow : 2);
        m_code.open("for (int ox = 0; ox < {}; ++ox)", m_x.wholeOutputs());
        if (skips)
            m_code.line("sum = {};", plus("next", 1, columnAt(linear({{"ox", 2}}, 1 - pad))));
        m_code.line("column = {};\nsum = {};", columnAt(linear({{"ox", m_x.window.stride}}, 2 - pad)), plus("sum", 2));
        store("ox");
        if (!skips)
            m_code.line("sum = {};", plus("next", 1));
        m_code.line("next = {};", plus("start", 0));
        m_code.close();
        if (m_x.overshoot() > 0) {
            if (skips)
                m_code.line("sum = {};", plus("next", 1, columnAt(std::to_string(m_x.inputs - 1))));
            if (m_padding != 0)
                m_code.line("sum = {};", plusPadding("sum", 2));
            store(std::to_string(m_x.outputs - 1));
        }
        m_code.close();
    }

    const Layer& m_layer;
    Weighted m_weighted;
    SlideAxis m_y;
    SlideAxis m_x;
    int m_centre;
    int m_padding;
    Code m_code;
    std::string m_batch;
    std::string m_row;
    int m_first = 0;
    int m_end = windowSide;
};

/// Any of a row's inputs may be read until all of the row is written.
Access slideAccess(const Layer& layer, const SlideAxis& y)
{
    const int batch = layer.node().shape[0];
    const std::int64_t inputRow =
        std::int64_t{layer.operand().size()} / (batch * y.inputs) * typeBytes(layer.operandType());
    const std::int64_t outputRow = std::int64_t{layer.node().size()} / (batch * y.outputs) * typeBytes(layer.type());
    std::int64_t lead = 0;
    for (int row = 0; row < batch * y.outputs; ++row)
        lead = std::max(lead, (row + 1) * outputRow -
                                  (row / y.outputs * y.inputs + std::max(y.origin(row % y.outputs), 0)) * inputRow);
    return {Access::Pattern::Windows, lead};
}

/// `centre` is taken off each input, and the bias makes up for it.
std::optional<Kernel> centredSlidingKernel(const Layer& layer, int centre)
{
    if (!layer.node().is<op::Conv>() || layer.node().rank() != 4 || layer.optimize != Optimize::Speed ||
        !hasNarrowTensors(layer))
        return std::nullopt;
    const Weighted weighted(layer);
    const SlideAxis y(layer, 0);
    const SlideAxis x(layer, 1);
    const WeightStore store = slideWeights(weighted);
    if (!weighted.isDepthwise() || weighted.weightType() != Type::I8 || !weighted.finishesInWords() || !y.slides() ||
        !x.slides() || !store.isAffordable(layer.optimize))
        return std::nullopt;

    const int kindsOfRow = 1 + y.window.padBefore + y.overshoot();
    const int columns =
        2 + (x.wholeOutputs() <= longestUnrolledRow ? x.wholeOutputs() : 2 + x.wholeOutputs() % 2) * x.window.stride;
    Kernel kernel(layer, weighted.name(), "a window that slides along each channel",
                  {3 + 3 * kindsOfRow,
                   kindsOfRow * columns * (weighted.hasMultipliers() || !limitsAreTheTypes(layer) ? 5 : 4) / 3},
                  [centre](const Layer& same) { return SlideWriter(same, centre).write(); });
    kernel.operands[0] = slideAccess(layer, y);
    constexpr std::array<int, windowTaps> order{0, 1, 3, 4, 2, 6, 5, 7, 8}; // as model_window reads them
    std::vector<std::int16_t> weights;
    std::vector<std::int64_t> bias = weighted.bias;
    for (int channel = 0; channel < weighted.outputs; ++channel)
        for (const int tap : order)
            bias[channel] +=
                std::int64_t{centre} * weights.emplace_back(weighted.integers().kernel[channel * windowTaps + tap]);
    store.addTo(kernel, weights);
    kernel.addConstant("bias", Numbers::of(Type::I32, bias));
    weighted.addResultConstants(kernel);

    Work& work = kernel.work;
    work.constantPasses = layer.byRows ? 1 : layer.node().shape[0] * y.outputs;
    const double rows = work.constantPasses * weighted.outputs;
    work.add(Effort::SlideRow, rows);
    work.add(Effort::SlideColumn, rows * x.inputs);
    work.add(Effort::StatedCycle, centre == 0 ? 0 : rows * x.inputs * windowSide);
    work.add(Effort::SlideOutput, rows * x.outputs);
    work.add(Effort::Unpacked, store.isPacked ? store.piece : 0);
    weighted.addResultWork(work, rows * x.outputs);
    return kernel;
}

} // namespace

std::optional<Kernel> slidingKernel(const Layer& layer)
{
    return centredSlidingKernel(layer, 0);
}

std::optional<Kernel> pairedSlidingKernel(const Layer& layer)
{
    return centredSlidingKernel(layer, layer.node().is<op::Conv>() && layer.operandType() == Type::U16 ? 1 << 15 : 0);
}

} // namespace binpoint::c
