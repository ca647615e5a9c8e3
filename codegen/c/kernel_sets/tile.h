#pragma once

#include "codegen/c/kernels/kernel.h"

namespace binpoint::c {

/// The sums that a target's routine keeps in registers, and how it wants its operands.
/// With 16-bit weights the sums have 64 bits, and otherwise 32.
struct Tile {
    /// What one step of the routine covers.
    struct Size {
        int pixels = 1;
        int channels = 1;
        int taps = 1; ///< a column is padded to a multiple of this
    };

    /// A section of the target's file defines $name(columns, weights, sums, tiles). For each tile it writes
    /// sums[pixel * $block + channel], and moves on by the tile's channels. A column has $depth taps, in steps of
    /// $stepTaps: a first one, then $rest more, and then $rounds times $unroll.
    struct Routine {
        std::string section;
        int stepBytes = 0; ///< of machine code
        double stepCycles = 0;
        int unroll = 1;
        int block = 32; ///< the most channels whose sums are kept at once
    };

    /// With T for the input's type, the helper model_GATHER_T(column, tap, x, count) copies `count` taps to a column,
    /// and model_GATHER_fill_T(column, taps, value) fills it with padding.
    struct Columns {
        std::string gather;
        Type type = Type::I16;
        /// Where the columns interleave: the start of that of pixel {0}.
        std::string start;
        int wholeTaps = 1; ///< it is quick only from a multiple of this many taps
        /// The helper model_centre_GATHER(columns, elements) then moves bytes from 0 to 255 down by 128.
        bool centresLater = false;
    };

    Size size;
    Routine routine;
    Columns columns;
    /// Where a weight lies among those of its step.
    int (*weightPlace)(const Tile& tile, int channel, int tap) = nullptr;
    /// The routine writes sums[channel * 4 + pixel] instead, so it needs no $block.
    bool sumsByChannel = false;
    /// Each two bytes of weights, read as one number, are the first plus 256 times the second.
    bool overlaysWeights = false;

    /// What gathering subtracts from an input that would not suit the routine otherwise.
    int centreOf(Type input) const;
};

/// A tile's routine for columns of one depth.
struct TileRoutine {
    Tile tile;
    std::string file;
    int depth = 0; ///< with padding
    int block = 0;
    int unroll = 1;
    int rounds = 0;
    int rest = 0;

    TileRoutine(Tile chosen, std::string routines, int taps, int channelsAtOnce, Optimize optimize);

    std::string name() const;
    std::string definition() const;
    int codeBytes() const;
    /// For so many tiles.
    void addWork(Work& work, double tiles) const;
    /// The column of a pixel, among `columns`.
    std::string column(const std::string& pixel) const;
    /// Where a weight lies among those of its tile.
    int placeOf(int channel, int tap) const;
};

/// The routines count their rounds and bytes in 16 bits.
inline constexpr int deepestColumn = 30'000;

} // namespace binpoint::c
