#include "codegen/c/targets/tiled.h"

#include "codegen/c/kernels/window_loops.h"
#include "codegen/c/memory/placement.h"
#include "codegen/c/targets/lanes.h"
#include "codegen/c/text/fragment.h"

#include <algorithm>
#include <numeric>

namespace binpoint::c {
namespace {

/// The routines count their rounds and bytes in 16 bits.
constexpr int deepestColumn = 30'000;
constexpr int routineFrameBytes = 100;

/// What gathering subtracts from an unsigned input that would not fit the column's signed type otherwise.
int centreOf(Type input, Type column)
{
    const QFormat format = formatOf(input);
    return !format.isSigned && typeBytes(input) == typeBytes(column) ? 1 << (format.bits - 1) : 0;
}

class TiledKernel {
public:
    TiledKernel(const Weighted& weighted, const Tile& tile)
        : m_weighted(weighted), m_layer(weighted.layer), m_tile(tile), m_window(m_layer),
          m_depth(static_cast<int>(roundedUp(weighted.depth, tile.size.taps))),
          m_channels(static_cast<int>(roundedUp(weighted.outputs, tile.size.channels))),
          m_block(std::min(m_channels, tile.routine.block)), m_kernel{weighted.name()}
    {
    }

    Kernel make(const std::string& file) &&
    {
        packWeights();
        addRoutine(file);
        // A dense layer's signed input can be its own column, if it is whole steps long and so stays aligned.
        const bool direct = m_tile.size.pixels == 1 && m_layer.node().is<op::Dense>() &&
                            m_layer.operandType() == m_tile.columns.type && m_depth == m_weighted.depth &&
                            m_depth * typeBytes(m_tile.columns.type) % 4 == 0;
        if (!direct)
            m_kernel.scratch.push_back({"columns", m_tile.columns.type, m_tile.size.pixels * m_depth});
        m_kernel.scratch.push_back({"sums", m_weighted.exact, m_tile.size.pixels * m_block});
        m_kernel.leads[0] = m_window.lead(direct ? 0 : m_tile.size.pixels);

        const std::string pixel = m_window.openOutputs(m_code);
        if (direct)
            writeOutputs(advanced("in", linear({{pixel, m_depth}})), pixel, "1");
        else
            gatherAndWrite(pixel);
        m_kernel.body = (m_tile.size.pixels > 1 ? "int gathered = 0;\n" : "") + m_code.finish();
        return std::move(m_kernel);
    }

private:
    void packWeights()
    {
        const int stepWeights = m_tile.size.channels * m_tile.size.taps;
        std::vector<int> places;
        for (int channel = 0; channel < m_tile.size.channels; ++channel)
            for (int tap = 0; tap < m_depth; ++tap)
                places.push_back(tap / m_tile.size.taps * stepWeights +
                                 m_tile.weightPlace(m_tile, channel, tap % m_tile.size.taps));

        const std::int64_t centre = centreOf(m_layer.operandType(), m_tile.columns.type);
        const std::int16_t* weight = m_weighted.integers().kernel.data();
        std::vector<std::int16_t> packed(static_cast<std::size_t>(m_channels) * m_depth);
        std::vector<std::int64_t> bias = m_weighted.bias;
        for (int channel = 0; channel < m_weighted.outputs; ++channel) {
            const int inTile = channel % m_tile.size.channels;
            std::int16_t* tile = &packed[static_cast<std::size_t>(channel - inTile) * m_depth];
            for (int tap = 0; tap < m_weighted.depth; ++tap, ++weight) {
                tile[places[inTile * m_depth + tap]] = *weight;
                bias[channel] += centre * *weight;
            }
        }
        m_kernel.constant("weights", Numbers::of(m_weighted.weightType(), packed), 4);
        m_kernel.constant("bias", Numbers::of(m_weighted.exact, bias));
    }

    void addRoutine(const std::string& file)
    {
        const int steps = m_depth / m_tile.size.taps;
        const int unroll = m_layer.optimize == Optimize::Speed ? m_tile.routine.unroll : 1;
        const int rounds = (steps - 1) / unroll > 1 ? (steps - 1) / unroll : 0;
        const int rest = steps - 1 - rounds * unroll;
        m_routine = fmt::format("model_{}_{}_{}x{}x{}", identifierFrom(m_tile.routine.section),
                                typeTag(m_tile.columns.type), m_tile.size.pixels, m_depth, m_block);
        m_kernel.support.push_back(fragment(file, m_tile.routine.section,
                                            {{"name", m_routine},
                                             {"depth", m_depth},
                                             {"block", m_block},
                                             {"several", m_tile.size.pixels > 1},
                                             {"stepTaps", m_tile.size.taps},
                                             {"rest", rest},
                                             {"rounds", rounds},
                                             {"unroll", unroll},
                                             {"column", typeName(m_tile.columns.type)},
                                             {"T", typeTag(m_tile.columns.type)},
                                             {"bytes", typeBytes(m_tile.columns.type)}}));
        m_kernel.hiddenCodeBytes =
            routineFrameBytes + (1 + rest + (rounds > 0 ? unroll : 0)) * m_tile.routine.stepBytes;
    }

    void gatherAndWrite(const std::string& pixel)
    {
        const std::string input = typeTag(m_layer.operandType());
        std::string column = "columns";
        if (m_tile.size.pixels > 1) {
            column = "column";
            m_code.line(
                "{} *column = {};", arenaTypeName(m_tile.columns.type),
                advanced("columns", linear({{"gathered", m_tile.columns.pitch > 0 ? m_tile.columns.pitch : m_depth}})));
        }
        if (m_window.hasPadding()) {
            const std::string inside = m_window.insideCondition();
            m_code.line("{}model_{}_zero_{}({}, {});", inside.empty() ? "" : fmt::format("if (!({}))\n    ", inside),
                        m_tile.columns.gather, input, column, m_depth);
        }
        const int outside = m_code.depth();
        const WindowLoops::Tap run = m_window.openRuns(m_code);
        const int channels = m_weighted.inputs;
        m_code.line("{};", call(fmt::format("model_{}_{}", m_tile.columns.gather, input),
                                {column, linear({{run.index, channels}}),
                                 advanced("in", linear({{run.pixel, channels}})), linear({{run.count, channels}})},
                                m_code.depth()));
        m_code.closeTo(outside);

        if (m_tile.size.pixels == 1)
            return writeOutputs("columns", pixel, "1");
        const bool hasRest = m_window.outputPixels() % m_tile.size.pixels != 0;
        m_code.line("const int done = {};", linear({{pixel}}, 1));
        m_code.open("if (++gathered == {}{})", m_tile.size.pixels,
                    hasRest ? fmt::format(" || done == {}", m_window.outputPixels()) : "");
        const std::string count = hasRest ? "gathered" : std::to_string(m_tile.size.pixels);
        writeOutputs("columns", "done - " + count, count);
        m_code.add("gathered = 0;");
    }

    /// Multiplies the columns of `count` pixels by all weights, a block of channels at a time.
    void writeOutputs(const std::string& columns, const std::string& firstPixel, const std::string& count)
    {
        const int outputs = m_weighted.outputs;
        const int wholeBlocks = outputs / m_block;
        const int outside = m_code.depth();
        if (wholeBlocks > 1)
            m_code.open("for (int o = 0; o < {}; o += {})", wholeBlocks * m_block, m_block);
        if (wholeBlocks > 0)
            writeBlock(columns, firstPixel, count, wholeBlocks > 1 ? "o" : "0", m_block);
        m_code.closeTo(outside);
        if (outputs % m_block > 0)
            writeBlock(columns, firstPixel, count, std::to_string(wholeBlocks * m_block), outputs % m_block);
    }

    void writeBlock(const std::string& columns, const std::string& firstPixel, const std::string& count,
                    const std::string& first, int channels)
    {
        const int outside = m_code.depth();
        m_code.line("{}({}, {}, sums, {});", m_routine, columns, advanced("weights", linear({{first, m_depth}})),
                    (channels + m_tile.size.channels - 1) / m_tile.size.channels);
        std::string p = "0";
        if (count != "1") {
            p = "p";
            m_code.open("for (int p = 0; p < {}; ++p)", count);
        }
        const std::string row = linear({{firstPixel}, {p}});
        const auto channelOf = [&](const std::string& c) { return linear({{first}, {c}}); };
        const auto sumOf = [&](const std::string& c) { return linear({{p, m_block}, {c}}); };
        const auto outputOf = [&](const std::string& c) {
            return linear({{row, m_layer.outputPitch}, {channelOf(c)}});
        };

        const int inLanes = m_weighted.exact == Type::I32 ? channels - channels % laneCount : 0;
        if (inLanes > 0) {
            m_code.open("for (int c = 0; c < {}; c += {})", inLanes, laneCount);
            m_code.line("model_lanes_t sum = model_lanes_add(model_lanes_i32({}), model_lanes_i32({}));",
                        advanced("sums", sumOf("c")), advanced("bias", channelOf("c")));
            storeWeightedLanes(m_code, m_kernel, m_weighted, channelOf("c"), advanced("out", outputOf("c")));
            m_code.close();
        }
        if (inLanes < channels) {
            m_code.open("for (int c = {}; c < {}; ++c)", inLanes, channels);
            m_code.line("const {} sum = sums[{}] + bias[{}];", typeName(m_weighted.exact), sumOf("c"), channelOf("c"));
            m_code.line("out[{}] = {};", outputOf("c"), m_weighted.result(m_kernel, "sum", channelOf("c")));
        }
        m_code.closeTo(outside);
    }

    const Weighted& m_weighted;
    const Layer& m_layer;
    const Tile& m_tile;
    WindowLoops m_window;
    int m_depth;    ///< with padding
    int m_channels; ///< likewise
    int m_block;
    std::string m_routine;
    Kernel m_kernel;
    Code m_code;
};

/// Whether the sums also fit 32 bits when the input is centred on zero.
bool fitsWhenCentred(const Weighted& weighted)
{
    const std::int64_t largest = std::int64_t{1} << (formatOf(weighted.layer.operandType()).bits - 1);
    const std::vector<std::int16_t>& kernel = weighted.integers().kernel;
    for (auto row = kernel.begin(); row != kernel.end(); row += weighted.depth) {
        const int total =
            std::accumulate(row, row + weighted.depth, 0, [](int sum, int w) { return sum + std::abs(w); });
        if (largest * total > formatOf(Type::I32).highest())
            return false;
    }
    return true;
}

} // namespace

bool suitsTiles(const Weighted& weighted)
{
    return hasNarrowTensors(weighted.layer) && weighted.groups == 1 && weighted.depth <= deepestColumn &&
           !WindowLoops(weighted.layer).isTransposed() &&
           (weighted.weightType() == Type::I16 || (weighted.exact == Type::I32 && fitsWhenCentred(weighted)));
}

bool wantsSeveralPixels(const Weighted& weighted)
{
    return weighted.layer.optimize == Optimize::Speed && weighted.layer.node().size() / weighted.outputs >= 3;
}

Kernel tiledKernel(const Weighted& weighted, const Tile& tile, const std::string& file)
{
    Weighted summed = weighted;
    summed.exact = weighted.weightType() == Type::I8 ? Type::I32 : Type::I64;
    return TiledKernel(summed, tile).make(file);
}

} // namespace binpoint::c
