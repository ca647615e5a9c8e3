#include "codegen/c/kernel_sets/cores.h"

#include "codegen/c/kernel_sets/lanes.h"
#include "codegen/c/kernel_sets/tiled.h"

namespace binpoint::c {
namespace {

/// Tiles where they suit, and else lanes. The file holds the tiles' routines and the target's helpers.
KernelSet tilesAndLanes(const std::string& file, std::optional<Tile> (*tileFor)(const Weighted&))
{
    return {{file, "lanes.c"}, [file, tileFor](const Layer& layer) -> std::optional<Kernel> {
                if (!layer.isFloat() && layer.node().weights())
                    if (const Weighted weighted(layer); suitsTiles(weighted))
                        if (const std::optional<Tile> tile = tileFor(weighted))
                            return tiledKernel(layer, *tile, file);
                return laneKernel(layer);
            }};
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

/// Each tap's weights for the tile's channels lie together.
int byTap(const Tile& tile, int channel, int tap)
{
    return tap * tile.size.channels + channel;
}

// A tile reads {pixels, channels, taps}, {section, bytes of a step, unroll, block}, {gather, type, pitch}.

std::optional<Tile> m0Tile(const Weighted& weighted)
{
    if (weighted.integers().bits == 16)
        return std::nullopt;
    if (wantsSeveralPixels(weighted))
        return Tile{{4, 1, 1}, {"multiply-pixels", 24}, {"gather_words", Type::I32, 1}, byChannel};
    return Tile{{1, 4, 1}, {"multiply-pixel", 30, 4}, {"widen"}, byChannel};
}

std::optional<Tile> m4Tile(const Weighted& weighted)
{
    const Tile::Columns pairs{"gather_pairs", Type::I16, 2};
    const bool several = wantsSeveralPixels(weighted);
    if (weighted.integers().bits == 16)
        return several ? Tile{{4, 1, 4}, {"multiply-wide", 52, 8}, pairs, evenTapsFirst}
                       : Tile{{1, 4, 4}, {"multiply-wide", 52, 4}, {"widen"}, byChannel};
    return several ? Tile{{4, 2, 4}, {"multiply-pixels", 104, 4, 64}, pairs, twoChannelsInAWord}
                   : Tile{{1, 4, 4}, {"multiply-pixel", 76, 4}, {"widen"}, evenTapsFirst};
}

std::optional<Tile> m55Tile(const Weighted& weighted)
{
    const bool bytes = typeBytes(weighted.layer.operandType()) == 1;
    const bool several = wantsSeveralPixels(weighted);
    if (weighted.integers().bits == 16) {
        const Tile::Size size = several ? Tile::Size{2, 2, 8} : Tile::Size{1, 4, 8};
        return Tile{size, {"multiply-wide", 36, 4}, {bytes ? "widen" : "centre"}, byChannel};
    }
    const Tile::Columns columns{"centre", bytes ? Type::I8 : Type::I16};
    const int taps = bytes ? 16 : 8;
    return several ? Tile{{3, 2, taps}, {"multiply-pixels", 44, 4, 64}, columns, byChannel}
                   : Tile{{1, 4, taps}, {"multiply-pixel", 36, 16, 128}, columns, byChannel};
}

std::optional<Tile> riscVTile(const Weighted& weighted)
{
    if (weighted.integers().bits == 16)
        return std::nullopt;
    if (wantsSeveralPixels(weighted))
        return Tile{{4, 4, 4}, {"multiply-pixels", 300, 1, 64}, {"gather_words", Type::I32, 1}, byTap};
    return Tile{{1, 8, 4}, {"multiply-pixel", 200}, {"widen"}, byTap};
}

} // namespace

KernelSet thumbKernels()
{
    return tilesAndLanes("cortex_m0.c", m0Tile);
}

KernelSet dspKernels()
{
    return tilesAndLanes("cortex_m4.c", m4Tile);
}

KernelSet heliumKernels()
{
    return tilesAndLanes("cortex_m55.c", m55Tile);
}

KernelSet riscVKernels()
{
    return tilesAndLanes("risc_v.c", riscVTile);
}

} // namespace binpoint::c
