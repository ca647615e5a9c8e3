#include "codegen/c/targets/cortex.h"

#include "codegen/c/targets/lanes.h"
#include "codegen/c/targets/tiled.h"

namespace binpoint::c {
namespace {

/// Tiles where they suit, and else lanes. The first of the files holds the tiles' routines.
Tuned cortex(std::vector<std::string> files, Tile (*tileFor)(const Weighted&))
{
    files.emplace_back("lanes.c");
    return {files, [file = files.front(), tileFor](const Layer& layer) -> std::optional<Kernel> {
                if (layer.node().weights())
                    if (const Weighted weighted(layer); suitsTiles(weighted))
                        return tiledKernel(weighted, tileFor(weighted), file);
                return laneKernel(layer);
            }};
}

/// SXTB16 takes bytes 0 and 2 of a word, or 1 and 3.
int evenThenOdd(int byte)
{
    return byte % 2 * 2 + byte / 2;
}

Tile m0Tile(const Weighted& weighted)
{
    const auto byChannel = [](int channel, int) { return channel; };
    if (wantsSeveralPixels(weighted))
        return {.routine = "multiply-pixels",
                .gather = "gather_words",
                .pixels = 4,
                .channels = 1,
                .stepTaps = 1,
                .stepBytes = 24,
                .block = 32,
                .column = Type::I32,
                .columnPitch = 1,
                .weightPlace = byChannel};
    return {.routine = "multiply-pixel",
            .gather = "widen",
            .channels = 4,
            .stepTaps = 1,
            .stepBytes = 30,
            .unroll = 4,
            .weightPlace = byChannel};
}

Tile m4Tile(const Weighted& weighted)
{
    if (wantsSeveralPixels(weighted))
        return {.routine = "multiply-pixels",
                .gather = "gather_pairs",
                .pixels = 4,
                .channels = 2,
                .stepTaps = 4,
                .stepBytes = 104,
                .unroll = 4,
                .columnPitch = 2,
                .weightPlace = [](int channel, int tap) { return evenThenOdd(tap) * 2 + channel; }};
    return {.routine = "multiply-pixel",
            .gather = "widen",
            .channels = 4,
            .stepTaps = 4,
            .stepBytes = 76,
            .unroll = 4,
            .weightPlace = [](int channel, int tap) { return channel * 4 + evenThenOdd(tap); }};
}

Tile m55Tile(const Weighted& weighted)
{
    const Type column = typeBytes(weighted.layer.operandType()) == 1 ? Type::I8 : Type::I16;
    const int taps = 16 / typeBytes(column);
    const auto byChannel = [taps](int channel, int tap) { return channel * taps + tap; };
    if (wantsSeveralPixels(weighted))
        return {.routine = "multiply-pixels",
                .gather = "centre",
                .pixels = 3,
                .channels = 2,
                .stepTaps = taps,
                .stepBytes = 44,
                .unroll = 4,
                .column = column,
                .weightPlace = byChannel};
    return {.routine = "multiply-pixel",
            .gather = "centre",
            .channels = 4,
            .stepTaps = taps,
            .stepBytes = 36,
            .unroll = 8,
            .block = 128,
            .column = column,
            .weightPlace = byChannel};
}

} // namespace

Tuned cortexM0()
{
    return cortex({"cortex_m0.c"}, m0Tile);
}

Tuned cortexM4()
{
    return cortex({"cortex_m4.c"}, m4Tile);
}

Tuned cortexM55()
{
    return cortex({"cortex_m55.c"}, m55Tile);
}

} // namespace binpoint::c
