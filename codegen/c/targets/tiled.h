#pragma once

#include "codegen/c/kernels/weighted.h"

#include <functional>

// Conv and Dense as a matrix product. The inputs of a few pixels are gathered into columns; the target's routine
// multiplies those by packed weights; and lanes (see lanes.h) turn the sums into elements.

namespace binpoint::c {

/// The sums that a target's routine keeps in registers, and how it wants its operands.
///
/// The routine is a section of the target's file. It defines $name(columns, weights, sums, tiles), which for each of
/// `tiles` tiles writes sums[pixel * $block + channel] and moves on by the tile's channels. A column has $depth taps,
/// in steps of $stepTaps: a first one, then $rest more, and then $rounds times $unroll.
///
/// Helpers fill the columns: GATHER_T(column, tap, x, count) copies `count` taps, and GATHER_zero_T(column, taps) fills
/// a column with padding, where T is the input's type.
struct Tile {
    std::string routine;
    std::string gather;
    int pixels = 1;
    int channels = 1;
    int stepTaps = 1;  ///< a column is padded to a multiple of this
    int stepBytes = 0; ///< of the routine's machine code for one step
    int unroll = 1;
    int block = 64; ///< the most channels whose sums are kept at once
    Type column = Type::I16;
    /// Elements from one pixel's column to the next where they interleave, or 0 where they follow each other.
    int columnPitch = 0;
    /// Where a weight lies among those of its step.
    std::function<int(int channel, int tap)> weightPlace;
};

/// Whether a tile can compute the layer: 8-bit weights, 32-bit sums, one group, and a window that is not transposed.
bool suitsTiles(const Weighted& weighted);

/// Whether gathering several pixels at once pays, and is wanted.
bool wantsSeveralPixels(const Weighted& weighted);

Kernel tiledKernel(const Weighted& weighted, const Tile& tile, const std::string& file);

} // namespace binpoint::c
