#include "codegen/c/kernel_sets/cores.h"

#include "codegen/c/kernel_sets/lanes.h"
#include "codegen/c/kernel_sets/scaling.h"
#include "codegen/c/kernel_sets/sliding.h"
#include "codegen/c/kernel_sets/tiled.h"
#include "codegen/c/kernel_sets/tiled_matmul.h"
#include "codegen/c/kernel_sets/word_pool.h"

namespace binpoint::c {
namespace {

struct Core {
    std::string file; ///< it holds the tiles' routines and the target's helpers
    std::optional<Tile> (*tileFor)(const Weighted&) = nullptr;
    Tile (*wideTile)(Type input) = nullptr; ///< for several pixels and 16-bit weights
    std::vector<std::optional<Kernel> (*)(const Layer&)> otherKernels;
};

std::optional<Kernel> kernelFor(const Core& core, const Layer& layer)
{
    if (layer.node().is<op::MatMul>() && core.wideTile)
        return tiledMatMulKernel(layer, core.wideTile(layer.operandType()), core.file);
    if (layer.node().weights())
        if (const Weighted weighted(layer); suitsTiles(weighted))
            if (const std::optional<Tile> tile = core.tileFor(weighted))
                return tiledKernel(layer, *tile, core.file);
    for (const auto offer : core.otherKernels)
        if (std::optional<Kernel> kernel = offer(layer))
            return kernel;
    return std::nullopt;
}

KernelSet kernelsOf(const Core& core)
{
    return {{core.file, "lanes.c"}, [core](const Layer& layer) { return kernelFor(core, layer); }};
}

/// Each channel's weights for a step lie together.
int byChannel(const Tile& tile, int channel, int tap)
{
    return channel * tile.size.taps + tap;
}

/// Likewise, with taps 0 and 2 before 1 and 3, since SXTB16 takes the even bytes of a word or the odd ones.
int evenTapsFirst(const Tile& tile, int channel, int tap)
{
    return byChannel(tile, channel, tap % 2 * 2 + tap / 2);
}

/// The even bytes of a word are two taps of one channel, and the odd bytes those of the other.
int twoChannelsInAWord(const Tile& tile, int channel, int tap)
{
    return evenTapsFirst(tile, 0, tap) * 2 + channel;
}

/// Likewise, for four channels and with the taps in their own order.
int twoWordsForAPair(const Tile&, int channel, int tap)
{
    return tap / 2 * 8 + channel / 2 * 4 + tap % 2 * 2 + channel % 2;
}

/// Each tap's weights for the tile's channels lie together.
int byTap(const Tile& tile, int channel, int tap)
{
    return tap * tile.size.channels + channel;
}

/// Two pixels can share a word and a multiplication, where the sum of two products fits 16 bits.
bool multipliesHalves(const Weighted& weighted)
{
    return typeBytes(weighted.layer.operandType()) == 1 && (weighted.hasNibbles() || hasSymmetricWeights(weighted));
}

Tile::Columns halfColumns()
{
    return {"halves", Type::I16, "{0} / 2 * 4 + {0} % 2", 2, true};
}

Tile::Columns wordColumns()
{
    return {"gather_words", Type::I32, "{0}"};
}

Tile::Columns pairColumns()
{
    return {"gather_pairs", Type::I16, "{0} * 2", 4};
}

// A tile reads {pixels, channels, taps}, {section, bytes and cycles of a step, unroll, block}, columns, weights' order.

std::optional<Tile> m0Tile(const Weighted& weighted)
{
    if (weighted.integers().bits == 16)
        return std::nullopt;
    if (!wantsSeveralPixels(weighted))
        return Tile{{1, 4, 1}, {"multiply-pixel", 30, 20, 4}, {"widen"}, byChannel};
    if (multipliesHalves(weighted))
        return Tile{{4, 1, 4}, {"multiply-halves", 72, 46, 4}, halfColumns(), byChannel, true};
    return Tile{{4, 1, 1}, {"multiply-pixels", 24, 13}, wordColumns(), byChannel};
}

Tile m4WideTile(Type)
{
    return {{4, 1, 4}, {"multiply-wide", 52, 23, 8}, pairColumns(), evenTapsFirst};
}

/// An overlaid channel's sums have 24 bits. Parting them from the other's takes longer than a few taps gain.
bool paysToOverlay(const Weighted& weighted)
{
    constexpr int fewestTaps = 24;
    return weighted.depth >= fewestTaps && typeBytes(weighted.layer.operandType()) == 1 &&
           hasSymmetricWeights(weighted) && UINT8_MAX * weighted.largestWeightSum() < 1 << 23;
}

std::optional<Tile> m4Tile(const Weighted& weighted)
{
    const bool several = wantsSeveralPixels(weighted);
    if (weighted.integers().bits == 16)
        return several ? m4WideTile(weighted.layer.operandType())
                       : Tile{{1, 4, 4}, {"multiply-wide", 52, 23, 4}, {"widen"}, byChannel};
    const bool overlays = paysToOverlay(weighted);
    if (several)
        return Tile{{4, 2, 4},     {"multiply-pixels", 104, overlays ? 34.0 : 36.0, 4, 64},
                    pairColumns(), twoChannelsInAWord,
                    true,          overlays};
    return Tile{{1, 4, 4}, {"multiply-pixel", 72, overlays ? 20.0 : 24.0, 6}, {"widen"}, twoWordsForAPair, false,
                overlays};
}

Tile m55WideTile(Type input)
{
    return {{2, 2, 8}, {"multiply-wide", 36, 16, 4}, {typeBytes(input) == 1 ? "widen" : "centre"}, byChannel};
}

std::optional<Tile> m55Tile(const Weighted& weighted)
{
    const bool bytes = typeBytes(weighted.layer.operandType()) == 1;
    const bool several = wantsSeveralPixels(weighted);
    if (weighted.integers().bits == 16) {
        Tile tile = m55WideTile(weighted.layer.operandType());
        tile.size = several ? tile.size : Tile::Size{1, 4, 8};
        return tile;
    }
    const Tile::Columns columns{"centre", bytes ? Type::I8 : Type::I16};
    const int taps = bytes ? 16 : 8;
    return several ? Tile{{3, 2, taps}, {"multiply-pixels", 44, 14, 4, 64}, columns, byChannel}
                   : Tile{{1, 4, taps}, {"multiply-pixel", 36, 12, 16, 128}, columns, byChannel};
}

std::optional<Tile> riscVTile(const Weighted& weighted)
{
    if (weighted.integers().bits == 16)
        return std::nullopt;
    if (!wantsSeveralPixels(weighted)) {
        const int channels = weighted.groupOutputs() % 16 == 0 ? 16 : 8;
        return Tile{{1, channels, 1}, {"multiply-pixel", 8 + 10 * channels, 2.0 + 3 * channels}, {"widen"}, byTap};
    }
    const int unroll = weighted.depth <= 16 ? 2 : 5; // so few rounds are not worth the flash
    if (multipliesHalves(weighted))
        return Tile{{4, 4, 2}, {"multiply-halves", 210, 68, unroll, 64}, halfColumns(), byChannel, true};
    return Tile{{4, 4, 4}, {"multiply-pixels", 300, 160, 1, 64}, wordColumns(), byTap};
}

} // namespace

KernelSet thumbKernels()
{
    return kernelsOf({"cortex_m0.c", m0Tile, nullptr, {slidingKernel, scalingKernel, laneKernel}});
}

KernelSet dspKernels()
{
    return kernelsOf(
        {"cortex_m4.c", m4Tile, m4WideTile, {pairedSlidingKernel, scalingKernel, wordPoolKernel, laneKernel}});
}

KernelSet heliumKernels()
{
    return kernelsOf({"cortex_m55.c", m55Tile, m55WideTile, {laneKernel}});
}

KernelSet riscVKernels()
{
    return kernelsOf({"risc_v.c", riscVTile, nullptr, {slidingKernel, scalingKernel, laneKernel}});
}

} // namespace binpoint::c
