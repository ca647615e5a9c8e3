#pragma once

#include "model/program/rescale.h"

namespace binpoint {

/// A curve, as entries at knots with straight lines between them. Its operand x is first limited to first .. last.
///
/// Evenly spaced: with p = x - first, i = p >> spacing and r = p - (i << spacing),
/// table(x) = entries[i] + rescale((entries[i + 1] - entries[i]) * r, spacing).
///
/// Spaced by the leading bit, for curves that are steep near 0: with s = max(bit width of |x| - 1 - octaveBits, 0),
/// d = -1 where x < 0 and else 1, i = origin + d * ((s << octaveBits) + (|x| >> s)) and r = |x| mod 2^s,
/// table(x) = entries[i] + rescale((entries[i + d] - entries[i]) * r, s).
///
/// Unary: v = table(x), with a shift of 0, and every entry fits the output format.
/// Softmax: with e = table(largest x - x), which fits 16 unsigned bits, v = floor(e * 2^16 / the sum of all e).
struct Table {
    std::int32_t first = 0;
    std::int32_t last = 0;
    int spacing = 0; ///< at most 12
    std::vector<std::int32_t> entries;
    Rounding rounding = Rounding::Nearest; ///< of that rescale
    int octaveBits = 0;                    ///< 0 for even spacing
    int origin = 0;

    std::int32_t operator()(std::int64_t x) const;
    bool operator==(const Table&) const = default;
};

/// Under spacing by the leading bit: the last knot at or below a size, counted from 0, and where a knot lies.
int knotBelow(std::int64_t size, int octaveBits);
std::int64_t knotPlace(int knot, int octaveBits);

} // namespace binpoint
