#include "codegen/c/kernel_sets/tiled.h"

#include "codegen/c/kernel_sets/lanes.h"
#include "codegen/c/kernel_sets/nibbles.h"
#include "codegen/c/kernels/result.h"
#include "codegen/c/kernels/window_loops.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace binpoint::c {
namespace {

/// The layer with sums as wide as a tile's.
Weighted summedInTiles(const Layer& layer)
{
    Weighted weighted(layer);
    weighted.exact = weighted.weightType() == Type::I8 ? Type::I32 : Type::I64;
    return weighted;
}

/// How a tile covers one layer.
struct Tiling {
    TileRoutine routine;
    int outputs = 0;  ///< channels of one pass
    int channels = 0; ///< those with padding
    int phases = 1;
    int passes = 1;
    WeightStore store;
    bool unpacksBlocks = false; ///< as against all weights at the start
    /// A dense layer's signed input can be its own column, if it is whole steps long and so stays aligned.
    bool direct = false;
    /// Away from the borders, every tap's place is worked out by the compiler.
    bool unrollsTaps = false;

    Tiling(const Weighted& weighted, const WindowLoops& window, const Tile& tile, const std::string& file)
        : routine(tile, file, window.taps() * weighted.groupInputs(), weighted.groupOutputs(), weighted.layer.optimize),
          outputs(weighted.groupOutputs()), channels(roundedUp(outputs, tile.size.channels)),
          phases(static_cast<int>(window.phaseTaps().size())),
          passes(phases * weighted.groups), store{weighted.weightType(), weighted.hasNibbles(),
                                                  passes * channels * routine.depth}
    {
        constexpr int mostUnrolledTaps = 48;
        const Layer& layer = weighted.layer;
        const bool favoursSpeed = layer.optimize == Optimize::Speed;
        const int unpackedAtOnce = favoursSpeed ? 2560 : 256;
        unpacksBlocks = store.isPacked && store.piece > unpackedAtOnce;
        if (unpacksBlocks) {
            const int unit = std::max(tile.size.channels, tile.sumsByChannel ? 1 : laneCount);
            const int most = std::min(routine.block, std::max(unpackedAtOnce / routine.depth / unit, 1) * unit);
            const int blocks = (outputs + most - 1) / most;
            routine.block = roundedUp((outputs + blocks - 1) / blocks, unit);
            channels = roundedUp(channels, routine.block);
            store.piece = routine.block * routine.depth;
        }
        direct = tile.size.pixels == 1 && layer.node().is<op::Dense>() && layer.operandType() == tile.columns.type &&
                 routine.depth == weighted.depth && routine.depth * typeBytes(tile.columns.type) % 4 == 0;
        unrollsTaps = favoursSpeed && tile.size.pixels > 1 && weighted.groupInputs() % gatheredTogether() != 0 &&
                      phases == 1 && weighted.depth <= mostUnrolledTaps && window.borderShare() < 1;
    }

    const Tile& tile() const { return routine.tile; }
    /// The elements that the quick way of gathering takes at once.
    int gatheredTogether() const { return tile().columns.centresLater ? 8 : tile().columns.wholeTaps; }
    /// Whether the sums of a whole tile of pixels become elements channel by channel.
    bool finishesByChannel(const Weighted& weighted) const
    {
        return tile().sumsByChannel && phases == 1 && weighted.finishesInWords();
    }
    bool hasPartTile(const WindowLoops& window) const
    {
        return phases > 1 || window.outputPixels() % tile().size.pixels != 0;
    }

    CodeSize codeSize(const Weighted& weighted, const WindowLoops& window) const
    {
        const int blocks = (outputs >= routine.block ? 1 : 0) + (outputs % routine.block > 0 ? 1 : 0);
        const bool inLanes = weighted.finishesInWords() && (!tile().sumsByChannel || phases == 1);
        const bool hasRest = !inLanes || (tile().sumsByChannel ? hasPartTile(window) : outputs % laneCount != 0);
        const int gathering =
            direct ? 0 : 7 + (tile().columns.wholeTaps > 1 ? 4 : 0) + (unrollsTaps ? weighted.depth / 3 : 0);
        return {window.statements() + gathering + 3 * blocks +
                    (hasRest ? blocks * (2 + resultStatements(weighted.layer)) : 0),
                inLanes ? blocks * (2 + weightedStoreStatements(weighted)) : 0, routine.codeBytes()};
    }

    void addWork(Work& work, const Weighted& weighted, const WindowLoops& window) const
    {
        const double pixels = 1.0 * window.outputPixels() * weighted.groups;
        const int inAPass = (window.outputPixels() + phases - 1) / phases;
        const int flushes = (inAPass + tile().size.pixels - 1) / tile().size.pixels;
        const int blocks = (outputs + routine.block - 1) / routine.block;
        const int tiles = (outputs + tile().size.channels - 1) / tile().size.channels;
        work.constantPasses = flushes;
        routine.addWork(work, 1.0 * flushes * passes * tiles);
        work.add(Effort::Pixel, 1.0 * flushes * passes * blocks);
        weighted.addResultWork(work, pixels * outputs);
        // Results that are stored one by one take about a limit longer.
        if (phases > 1 || outputs < laneCount)
            work.add(Effort::Limit, pixels * outputs);
        if (store.isPacked)
            work.add(Effort::Unpacked, unpacksBlocks ? 1.0 * flushes * passes * blocks * store.piece : store.piece);
        if (direct)
            return;
        const double looped = pixels * (unrollsTaps ? window.borderShare() : 1);
        const int taps = window.taps() * weighted.groupInputs();
        const int runs = weighted.groups > 1 ? window.taps() : window.runs();
        const int together = gatheredTogether();
        const bool isAligned = together > 1 && taps / runs % tile().columns.wholeTaps == 0;
        // A border cuts runs short, and they stay aligned only if each tap's channels are.
        const double cutShare = weighted.groupInputs() % tile().columns.wholeTaps == 0 ? 0 : window.borderShare();
        const double alone = isAligned ? std::lerp(taps / runs % together * runs, taps, cutShare) : taps;
        const double boundsAsRuns = phases > 1                 ? 2.0 * (weighted.layer.node().rank() - 2)
                                    : window.borderShare() > 0 ? 1.5
                                                               : 0;
        work.add(Effort::Run, looped * runs * (alone > 0 ? 2 : 1) + pixels * boundsAsRuns);
        work.add(Effort::Gathered, looped * (taps - alone));
        work.add(Effort::GatheredAlone, looped * alone * (tile().columns.centresLater ? 2 : 1));
        work.add(Effort::Gathered, (2 * (pixels - looped) + pixels * window.borderShare()) * taps);
    }
};

/// The weights are [passes][tiles][steps], and the bias is [phases][outputs].
void addPackedWeights(Kernel& kernel, const Weighted& weighted, const WindowLoops& window, const Tiling& tiling)
{
    const Tile& tile = tiling.tile();
    const int depth = tiling.routine.depth;
    const int inputs = weighted.groupInputs();
    std::vector<int> places;
    for (int channel = 0; channel < tile.size.channels; ++channel)
        for (int tap = 0; tap < depth; ++tap)
            places.push_back(tiling.routine.placeOf(channel, tap));

    const std::int64_t zero = weighted.layer.operandZero();
    const std::int64_t centre = tile.centreOf(weighted.layer.operandType());
    std::vector<std::int16_t> packed(static_cast<std::size_t>(tiling.passes) * tiling.channels * depth);
    std::vector<std::int64_t> bias;
    for (int phase = 0; const std::vector<int>& taps : window.phaseTaps()) {
        for (int output = 0; output < weighted.outputs; ++output) {
            const int pass = output / tiling.outputs * tiling.phases + phase;
            const int channel = output % tiling.outputs;
            const int inTile = channel % tile.size.channels;
            const auto own =
                std::span(weighted.integers().kernel).subspan(std::size_t{1} * output * weighted.depth, weighted.depth);
            std::int16_t* first = &packed[(std::size_t{1} * pass * tiling.channels + channel - inTile) * depth];
            std::int64_t used = 0;
            for (int tap = 0; tap < std::ssize(taps); ++tap)
                for (int input = 0; input < inputs && taps[tap] >= 0; ++input)
                    used += first[places[inTile * depth + tap * inputs + input]] = own[taps[tap] * inputs + input];
            const std::int64_t unused = zero == 0 ? 0 : std::accumulate(own.begin(), own.end(), -used);
            bias.push_back(weighted.bias[output] + centre * used + zero * unused);
        }
        ++phase;
    }
    for (std::size_t i = 0; tile.overlaysWeights && i < packed.size(); i += 2)
        packed[i + 1] = static_cast<std::int16_t>(packed[i + 1] - (packed[i] < 0 ? 1 : 0));
    tiling.store.addTo(kernel, packed);
    kernel.addConstant("bias", Numbers::of(weighted.exact, bias));
}

class TileWriter {
public:
    TileWriter(const Layer& layer, const Tiling& tiling)
        : m_weighted(summedInTiles(layer)), m_layer(layer), m_tiling(tiling), m_tile(tiling.tile()),
          m_window(layer, true), m_depth(tiling.routine.depth), m_block(tiling.routine.block)
    {
    }

    KernelText write() &&
    {
        if (!m_tiling.unpacksBlocks)
            m_tiling.store.unpack(m_code, "0");
        if (m_tile.size.pixels > 1)
            m_code.add("int gathered = 0;");
        if (m_tile.size.pixels > 1 && m_tiling.phases > 1)
            m_code.line("int pixels[{}] = {{0}};", m_tile.size.pixels);
        m_group = m_code.loop("group", m_weighted.groups);
        m_phase = m_window.openPhases(m_code);
        const std::string pixel = m_window.openOutputs(m_code);
        if (m_tiling.direct) {
            multiply(advanced("in", linear({{pixel, m_depth}})), pixel);
        } else if (m_tile.size.pixels == 1) {
            gather("columns");
            multiply("columns", pixel);
        } else {
            gatherSeveral(pixel);
        }
        return {m_code.finish(), {m_tiling.routine.definition()}};
    }

private:
    std::string gathering(const std::string& column, const std::string& tap, const std::string& pixel,
                          const std::string& count, const std::string& element = "0") const
    {
        const int inputs = m_weighted.groupInputs();
        return call(fmt::format("model_{}_{}", m_tile.columns.gather, typeTag(m_layer.operandType())),
                    {column, linear({{tap, inputs}, {element}}),
                     advanced("in", linear({{pixel, m_weighted.inputs}, {m_group, inputs}, {element}})), count},
                    m_code.depth()) +
               ";";
    }

    /// Taps that lie side by side in the input go together, and all their counts are constants.
    void gatherInside(const std::string& column)
    {
        const std::vector<int> distances = m_window.tapDistances();
        const int taps = static_cast<int>(distances.size());
        m_code.line("const int first = {};", m_window.firstPixel());
        for (int tap = 0, end = 1; tap < taps; tap = end++) {
            while (m_weighted.groups == 1 && end < taps && distances[end] == distances[end - 1] + 1)
                ++end;
            const int count = (end - tap) * m_weighted.groupInputs();
            m_code.line("MODEL_UNROLL({0})\nfor (int i = 0; i < {0}; ++i)\n    {1}", count,
                        gathering(column, std::to_string(tap), linear({{"first"}}, distances[tap]), "1", "i"));
        }
    }

    void gather(const std::string& column)
    {
        const int outside = m_code.depth();
        const std::string inside = m_window.insideCondition();
        if (m_tiling.unrollsTaps && !m_window.hasPadding())
            return gatherInside(column);
        if (m_tiling.unrollsTaps) {
            m_code.open("if ({})", inside);
            gatherInside(column);
            m_code.otherwise();
        }
        if (m_window.hasPadding())
            m_code.line("{}model_{}_fill_{}({}, {}, {});",
                        inside.empty() || m_tiling.unrollsTaps ? "" : fmt::format("if (!({}))\n    ", inside),
                        m_tile.columns.gather, typeTag(m_layer.operandType()), column, m_depth,
                        m_layer.operandZero() - m_tile.centreOf(m_layer.operandType()));
        const WindowLoops::Tap run = m_weighted.groups == 1 ? m_window.openRuns(m_code) : m_window.openTaps(m_code);
        m_code.add(gathering(column, run.index, run.pixel, linear({{run.count, m_weighted.groupInputs()}})));
        m_code.closeTo(outside);
    }

    void gatherSeveral(const std::string& pixel)
    {
        m_code.line("{} *column = {};", arenaTypeName(m_tile.columns.type), m_tiling.routine.column("gathered"));
        gather("column");
        const bool hasRest = m_tiling.hasPartTile(m_window);
        std::string isLast = fmt::format("done == {}", m_window.outputPixels());
        if (m_tiling.phases > 1) {
            m_code.line("pixels[gathered] = {};", pixel);
            isLast = m_window.lastCondition();
        } else {
            m_code.line("const int done = {};", linear({{pixel}}, 1));
        }
        m_code.open("if (++gathered == {}{})", m_tile.size.pixels, hasRest ? " || " + isLast : "");
        if (m_tile.columns.centresLater)
            m_code.line("model_centre_{}(columns, {});", m_tile.columns.gather, m_tile.size.pixels * m_depth);
        m_count = hasRest ? "gathered" : std::to_string(m_tile.size.pixels);
        multiply("columns", "done - " + m_count);
        m_code.add("gathered = 0;");
    }

    /// Multiplies the columns by all weights of the pass, a block of channels at a time.
    void multiply(const std::string& columns, const std::string& firstPixel)
    {
        const int wholeBlocks = m_tiling.outputs / m_block;
        const int outside = m_code.depth();
        if (wholeBlocks > 0)
            multiplyBlock(columns, firstPixel, m_code.loop("block", wholeBlocks), m_block);
        m_code.closeTo(outside);
        if (m_tiling.outputs % m_block > 0)
            multiplyBlock(columns, firstPixel, std::to_string(wholeBlocks), m_tiling.outputs % m_block);
    }

    void multiplyBlock(const std::string& columns, const std::string& firstPixel, const std::string& block,
                       int channels)
    {
        const std::string pass = linear({{m_group, m_tiling.phases}, {m_phase}});
        std::string weights = "weights";
        if (m_tiling.unpacksBlocks)
            m_tiling.store.unpack(m_code, linear({{pass, m_tiling.channels / m_block}, {block}}));
        else
            weights = advanced(weights, linear({{pass, std::int64_t{m_tiling.channels} * m_depth},
                                                {block, std::int64_t{m_block} * m_depth}}));
        m_code.line("{}({}, {}, sums, {});", m_tiling.routine.name(), columns, weights,
                    (channels + m_tile.size.channels - 1) / m_tile.size.channels);

        const std::string channel = linear({{m_group, m_tiling.outputs}, {block, m_block}, {"c"}});
        const int outside = m_code.depth();
        if (!m_tiling.finishesByChannel(m_weighted)) {
            finishByPixel(firstPixel, channel, channels);
        } else if (m_tiling.hasPartTile(m_window)) {
            m_code.open("if (gathered == {})", m_tile.size.pixels);
            finishByChannel(firstPixel, channel, channels);
            m_code.otherwise();
            finishByPixel(firstPixel, channel, channels);
        } else {
            finishByChannel(firstPixel, channel, channels);
        }
        m_code.closeTo(outside);
    }

    void finishByChannel(const std::string& firstPixel, const std::string& channel, int channels)
    {
        m_code.open("for (int c = 0; c < {}; ++c)", channels);
        m_code.line("const model_lanes_t sum = model_lanes_i32(sums + c * {});", laneCount);
        m_weighted.declareChannel(m_code, channel, channel);
        m_code.line("{} *y = {};", arenaTypeName(m_layer.type()),
                    advanced("out", linear({{firstPixel, m_layer.outputPitch}, {channel}})));
        for (int pixel = 0; pixel < laneCount; ++pixel)
            m_code.line("y[{}] = {};", pixel * m_layer.outputPitch,
                        m_weighted.result(fmt::format("sum.{} + start", "abcd"[pixel])));
        m_code.close();
    }

    void finishByPixel(const std::string& firstPixel, const std::string& channel, int channels)
    {
        const int outside = m_code.depth();
        std::string p = "0";
        if (m_count != "1") {
            p = "p";
            m_code.open("for (int p = 0; p < {}; ++p)", m_count);
        }
        const std::string pixel = m_tiling.phases > 1 && p != "0" ? "pixels[p]" : linear({{firstPixel}, {p}});
        const std::string sum = m_tile.sumsByChannel ? linear({{"c", laneCount}, {p}}) : linear({{p, m_block}, {"c"}});
        const std::string bias = linear({{m_phase, m_weighted.outputs}, {channel}});
        const std::string output = linear({{pixel, m_layer.outputPitch}, {channel}});

        const int inLanes = m_weighted.finishesInWords() && !m_tile.sumsByChannel ? channels - channels % laneCount : 0;
        if (inLanes > 0) {
            m_code.open("for (int c = 0; c < {}; c += {})", inLanes, laneCount);
            m_code.line("model_lanes_t sum = model_lanes_add(model_lanes_i32({}), model_lanes_i32({}));",
                        advanced("sums", sum), advanced("bias", bias));
            storeWeightedLanes(m_code, m_weighted, channel, advanced("out", output));
            m_code.close();
        }
        if (inLanes < channels) {
            m_code.open("for (int c = {}; c < {}; ++c)", inLanes, channels);
            m_code.line("const {} sum = sums[{}] + bias[{}];", typeName(m_weighted.exact), sum, bias);
            m_code.line("out[{}] = {};", output, m_weighted.result("sum", channel));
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
    Code m_code;
    // C expressions.
    std::string m_group;
    std::string m_phase;
    std::string m_count = "1"; ///< of the pixels that are multiplied at once
};

/// Whether the sums also fit 32 bits when the input is centred on zero.
bool fitsWhenCentred(const Weighted& weighted)
{
    const std::int64_t largest = std::int64_t{1} << (formatOf(weighted.layer.operandType()).bits - 1);
    return largest * weighted.largestWeightSum() <= formatOf(Type::I32).highest();
}

} // namespace

bool suitsTiles(const Weighted& weighted)
{
    const bool fillsTiles = weighted.groups == 1 || (weighted.groupInputs() > 1 && weighted.groupOutputs() > 1);
    return hasNarrowTensors(weighted.layer) && fillsTiles && weighted.depth <= deepestColumn &&
           WindowLoops(weighted.layer).hasPhases() &&
           (weighted.weightType() == Type::I16 || (weighted.exact == Type::I32 && fitsWhenCentred(weighted)));
}

bool wantsSeveralPixels(const Weighted& weighted)
{
    return weighted.layer.optimize == Optimize::Speed && WindowLoops(weighted.layer).outputPixels() >= 3;
}

bool hasSymmetricWeights(const Weighted& weighted)
{
    return std::ranges::min(weighted.integers().kernel) > weighted.integers().format(0).lowest();
}

std::optional<Kernel> tiledKernel(const Layer& layer, const Tile& tile, const std::string& file)
{
    const Weighted weighted = summedInTiles(layer);
    const WindowLoops window(layer, true);
    const Tiling tiling(weighted, window, tile, file);
    if (!tiling.store.isAffordable(layer.optimize))
        return std::nullopt;
    Kernel kernel(
        layer, weighted.name(),
        fmt::format("tiles of {} by {} channels",
                    tile.size.pixels == 1 ? "a pixel" : fmt::format("{} pixels", tile.size.pixels), tile.size.channels),
        tiling.codeSize(weighted, window), [tiling](const Layer& same) { return TileWriter(same, tiling).write(); });
    kernel.operands[0] = tiling.passes > 1 ? Access{} : window.access(tiling.direct ? 0 : tile.size.pixels);
    addPackedWeights(kernel, weighted, window, tiling);
    weighted.addResultConstants(kernel);
    tiling.addWork(kernel.work, weighted, window);
    if (!tiling.direct)
        kernel.scratch.push_back({"columns", tile.columns.type, tile.size.pixels * tiling.routine.depth});
    kernel.scratch.push_back({"sums", weighted.exact, tile.size.pixels * tiling.routine.block});
    return kernel;
}

} // namespace binpoint::c
