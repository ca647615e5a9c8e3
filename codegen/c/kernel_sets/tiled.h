#pragma once

#include "codegen/c/kernels/weighted.h"

// Conv and Dense as a matrix product. The inputs of a few pixels are gathered into columns; the target's routine
// multiplies those by packed weights; and lanes (see lanes.h) turn the sums into elements.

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
        int unroll = 1;
        int block = 32; ///< the most channels whose sums are kept at once
    };

    /// With T for the input's type, the helper model_GATHER_T(column, tap, x, count) copies `count` taps to a column,
    /// and model_GATHER_fill_T(column, taps, value) fills it with padding.
    struct Columns {
        std::string gather;
        Type type = Type::I16;
        int pitch = 0; ///< elements from one pixel's column to the next if they interleave, or else 0
    };

    Size size;
    Routine routine;
    Columns columns;
    /// Where a weight lies among those of its step.
    int (*weightPlace)(const Tile& tile, int channel, int tap) = nullptr;
};

/// Whether a tile can compute a fixed-point layer: it has one group, its window is not transposed, and if its weights
/// have 8 bits, its sums fit 32.
bool suitsTiles(const Weighted& weighted);

/// Whether gathering several pixels at once pays, and is wanted.
bool wantsSeveralPixels(const Weighted& weighted);

Kernel tiledKernel(const Layer& layer, const Tile& tile, const std::string& file);

/// What gathering subtracts from an unsigned input that would not fit the column's signed type otherwise.
int centreOf(Type input, Type column);

} // namespace binpoint::c
