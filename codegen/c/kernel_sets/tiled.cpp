#include "codegen/c/kernel_sets/tiled.h"

#include "codegen/c/kernel_sets/lanes.h"
#include "codegen/c/kernels/result.h"
#include "codegen/c/kernels/window_loops.h"
#include "codegen/c/text/fragment.h"

#include <algorithm>
#include <numeric>

namespace binpoint::c {
namespace {

/// The routines count their rounds and bytes in 16 bits.
constexpr int deepestColumn = 30'000;
constexpr int routineFrameBytes = 100;

/// The layer with sums as wide as a tile's.
Weighted summedInTiles(const Layer& layer)
{
    Weighted weighted(layer);
    weighted.exact = weighted.weightType() == Type::I8 ? Type::I32 : Type::I64;
    return weighted;
}

/// How a tile covers one layer.
struct Tiling {
    Tile tile;
    std::string file;
    int depth = 0;    ///< with padding
    int channels = 0; ///< likewise
    int block = 0;
    int unroll = 1;
    int rounds = 0;
    int rest = 0;
    /// A dense layer's signed input can be its own column, if it is whole steps long and so stays aligned.
    bool direct = false;

    Tiling(const Weighted& weighted, Tile chosen, std::string routines)
        : tile(std::move(chosen)), file(std::move(routines)), depth(roundedUp(weighted.depth, tile.size.taps)),
          channels(roundedUp(weighted.outputs, tile.size.channels)), block(std::min(channels, tile.routine.block)),
          unroll(weighted.layer.optimize == Optimize::Speed ? tile.routine.unroll : 1)
    {
        const int steps = depth / tile.size.taps;
        rounds = (steps - 1) / unroll > 1 ? (steps - 1) / unroll : 0;
        rest = steps - 1 - rounds * unroll;
        direct = tile.size.pixels == 1 && weighted.layer.node().is<op::Dense>() &&
                 weighted.layer.operandType() == tile.columns.type && depth == weighted.depth &&
                 depth * typeBytes(tile.columns.type) % 4 == 0;
    }

    CodeSize codeSize(const Weighted& weighted, const WindowLoops& window) const
    {
        const int blocks = (weighted.outputs >= block ? 1 : 0) + (weighted.outputs % block > 0 ? 1 : 0);
        const bool inLanes = weighted.finishesInWords();
        const bool hasRest = !inLanes || weighted.outputs % laneCount != 0;
        return {window.statements() + (direct ? 0 : 7) + 3 * blocks +
                    (hasRest ? 2 + resultStatements(weighted.layer) : 0),
                inLanes ? blocks * (2 + weightedStoreStatements(weighted)) : 0,
                routineFrameBytes + (1 + rest + (rounds > 0 ? unroll : 0)) * tile.routine.stepBytes};
    }
};

void addPackedWeights(Kernel& kernel, const Weighted& weighted, const Tiling& tiling)
{
    const Tile& tile = tiling.tile;
    const int stepWeights = tile.size.channels * tile.size.taps;
    std::vector<int> places;
    for (int channel = 0; channel < tile.size.channels; ++channel)
        for (int tap = 0; tap < tiling.depth; ++tap)
            places.push_back(tap / tile.size.taps * stepWeights +
                             tile.weightPlace(tile, channel, tap % tile.size.taps));

    const std::int64_t centre = centreOf(weighted.layer.operandType(), tile.columns.type);
    const std::int16_t* weight = weighted.integers().kernel.data();
    std::vector<std::int16_t> packed(static_cast<std::size_t>(tiling.channels) * tiling.depth);
    std::vector<std::int64_t> bias = weighted.bias;
    for (int channel = 0; channel < weighted.outputs; ++channel) {
        const int inTile = channel % tile.size.channels;
        std::int16_t* first = &packed[static_cast<std::size_t>(channel - inTile) * tiling.depth];
        for (int tap = 0; tap < weighted.depth; ++tap, ++weight) {
            first[places[inTile * tiling.depth + tap]] = *weight;
            bias[channel] += centre * *weight;
        }
    }
    kernel.addConstant("weights", Numbers::of(weighted.weightType(), packed), 4);
    kernel.addConstant("bias", Numbers::of(weighted.exact, bias));
}

class TileWriter {
public:
    TileWriter(const Layer& layer, const Tiling& tiling)
        : m_weighted(summedInTiles(layer)), m_layer(layer), m_tiling(tiling), m_tile(tiling.tile), m_window(layer),
          m_depth(tiling.depth), m_block(tiling.block),
          m_routine(fmt::format("model_{}_{}_{}x{}x{}", identifierFrom(m_tile.routine.section),
                                typeTag(m_tile.columns.type), m_tile.size.pixels, m_depth, m_block))
    {
    }

    KernelText write() &&
    {
        const std::string pixel = m_window.openOutputs(m_code);
        if (m_tiling.direct)
            writeOutputs(advanced("in", linear({{pixel, m_depth}})), pixel, "1");
        else
            gatherAndWrite(pixel);
        return {(m_tile.size.pixels > 1 ? "int gathered = 0;\n" : "") + m_code.finish(), {routine()}};
    }

private:
    std::string routine() const
    {
        return fragment(m_tiling.file, m_tile.routine.section,
                        {{"name", m_routine},
                         {"depth", m_depth},
                         {"block", m_block},
                         {"several", m_tile.size.pixels > 1},
                         {"stepTaps", m_tile.size.taps},
                         {"rest", m_tiling.rest},
                         {"rounds", m_tiling.rounds},
                         {"unroll", m_tiling.unroll},
                         {"column", typeName(m_tile.columns.type)},
                         {"T", typeTag(m_tile.columns.type)},
                         {"bytes", typeBytes(m_tile.columns.type)}});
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
            m_code.line("{}model_{}_fill_{}({}, {}, {});",
                        inside.empty() ? "" : fmt::format("if (!({}))\n    ", inside), m_tile.columns.gather, input,
                        column, m_depth,
                        m_weighted.paddingValue - centreOf(m_layer.operandType(), m_tile.columns.type));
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

        const int inLanes = m_weighted.finishesInWords() ? channels - channels % laneCount : 0;
        if (inLanes > 0) {
            m_code.open("for (int c = 0; c < {}; c += {})", inLanes, laneCount);
            m_code.line("model_lanes_t sum = model_lanes_add(model_lanes_i32({}), model_lanes_i32({}));",
                        advanced("sums", sumOf("c")), advanced("bias", channelOf("c")));
            storeWeightedLanes(m_code, m_weighted, channelOf("c"), advanced("out", outputOf("c")));
            m_code.close();
        }
        if (inLanes < channels) {
            m_code.open("for (int c = {}; c < {}; ++c)", inLanes, channels);
            m_code.line("const {} sum = sums[{}] + bias[{}];", typeName(m_weighted.exact), sumOf("c"), channelOf("c"));
            m_code.line("out[{}] = {};", outputOf("c"), m_weighted.result("sum", channelOf("c")));
        }
        m_code.closeTo(outside);
    }

    Weighted m_weighted;
    const Layer& m_layer;
    const Tiling& m_tiling;
    const Tile& m_tile;
    WindowLoops m_window;
    int m_depth;
    int m_block;
    std::string m_routine;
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

int centreOf(Type input, Type column)
{
    const QFormat format = formatOf(input);
    return !format.isSigned && typeBytes(input) == typeBytes(column) ? 1 << (format.bits - 1) : 0;
}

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

Kernel tiledKernel(const Layer& layer, const Tile& tile, const std::string& file)
{
    const Weighted weighted = summedInTiles(layer);
    const WindowLoops window(layer);
    const Tiling tiling(weighted, tile, file);
    Kernel kernel(
        layer, weighted.name(),
        fmt::format("tiles of {} by {} channels",
                    tile.size.pixels == 1 ? "a pixel" : fmt::format("{} pixels", tile.size.pixels), tile.size.channels),
        tiling.codeSize(weighted, window), [tiling](const Layer& same) { return TileWriter(same, tiling).write(); });
    kernel.operands[0] = window.access(tiling.direct ? 0 : tile.size.pixels);
    addPackedWeights(kernel, weighted, tiling);
    weighted.addResultConstants(kernel);
    if (!tiling.direct)
        kernel.scratch.push_back({"columns", tile.columns.type, tile.size.pixels * tiling.depth});
    kernel.scratch.push_back({"sums", weighted.exact, tile.size.pixels * tiling.block});
    return kernel;
}

} // namespace binpoint::c
