#include "codegen/c/kernel_sets/tile.h"

#include "codegen/c/text/fragment.h"

namespace binpoint::c {

int Tile::centreOf(Type input) const
{
    const QFormat format = formatOf(input);
    const bool fillsColumn = typeBytes(input) == typeBytes(columns.type) || columns.centresLater;
    return !format.isSigned && fillsColumn ? 1 << (format.bits - 1) : 0;
}

TileRoutine::TileRoutine(Tile chosen, std::string routines, int taps, int channelsAtOnce, Optimize optimize)
    : tile(std::move(chosen)), file(std::move(routines)), depth(roundedUp(taps, tile.size.taps)),
      block(std::min(roundedUp(channelsAtOnce, tile.size.channels), tile.routine.block)),
      unroll(optimize == Optimize::Speed ? tile.routine.unroll : 1)
{
    const int steps = depth / tile.size.taps;
    rounds = (steps - 1) / unroll > 1 ? (steps - 1) / unroll : 0;
    rest = steps - 1 - rounds * unroll;
}

std::string TileRoutine::name() const
{
    const bool needsBlock = tile.size.pixels > 1 && !tile.sumsByChannel;
    return fmt::format("model_{}_{}_{}x{}x{}{}{}", identifierFrom(tile.routine.section), typeTag(tile.columns.type),
                       tile.size.pixels, depth, needsBlock ? block : tile.size.channels,
                       tile.overlaysWeights ? "_overlaid" : "", unroll < tile.routine.unroll ? "_short" : "");
}

std::string TileRoutine::definition() const
{
    return fragment(file, tile.routine.section,
                    {{"name", name()},
                     {"depth", depth},
                     {"block", block},
                     {"channels", tile.size.channels},

                     {"several", tile.size.pixels > 1},
                     {"overlaid", tile.overlaysWeights},
                     {"odd", tile.overlaysWeights ? "MODEL_OVERLAID" : "MODEL_APART"},
                     {"stepTaps", tile.size.taps},
                     {"rest", rest},
                     {"rounds", rounds},
                     {"unroll", unroll},
                     {"column", typeName(tile.columns.type)},
                     {"T", typeTag(tile.columns.type)},
                     {"bytes", typeBytes(tile.columns.type)}});
}

int TileRoutine::codeBytes() const
{
    constexpr int frameBytes = 100;
    return frameBytes + (1 + rest + (rounds > 0 ? unroll : 0)) * tile.routine.stepBytes;
}

void TileRoutine::addWork(Work& work, double tiles) const
{
    constexpr double roundCycles = 5;
    const int steps = depth / tile.size.taps;
    work.add(Effort::StatedCycle, tiles * (steps * tile.routine.stepCycles + rounds * roundCycles));
    work.add(Effort::Tile, tiles);
}

std::string TileRoutine::column(const std::string& pixel) const
{
    return advanced("columns", tile.columns.start.empty() ? linear({{pixel, depth}})
                                                          : fmt::format(fmt::runtime(tile.columns.start), pixel));
}

int TileRoutine::placeOf(int channel, int tap) const
{
    const Tile::Size& size = tile.size;
    return tap / size.taps * size.channels * size.taps + tile.weightPlace(tile, channel, tap % size.taps);
}

} // namespace binpoint::c
