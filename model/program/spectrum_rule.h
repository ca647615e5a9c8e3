#pragma once

#include <cstdint>
#include <vector>

namespace binpoint {

/// mantissa * 2^exponent. The mantissa is from 2^30 up to 2^31, and drops the bits that it cannot hold.
struct Floating {
    static constexpr int exponentOfZero = -1024;

    std::uint32_t mantissa = 0;
    int exponent = exponentOfZero;

    bool operator==(const Floating&) const = default;
};

/// Spectrum, frame by frame, with high(a, b) = floor(a * b / 2^16) and every >> rounding down.
///
/// 1. With b the bit width of 1 OR all x XOR (x >> 31), the frame's samples are shifted left by s = frameBits - b.
/// 2. The mean is the sum divided by the count, toward zero. Emphasis takes 2 * high(sample before, emphasis).
/// 3. high(sample, window) fills M complex numbers: two samples to each, or for an odd length one.
/// 4. Each radix p splits blocks in frequency. For place j of a block, output q is the sum over the inputs r of
///    x[r] * w^(q * (j + r * span)), with w the block's root of unity, over 2^g for the g bits that count to p - 1.
///    turned(x, t) = (high(x.re, t.re) - high(x.im, t.im), high(x.re, t.im) + high(x.im, t.re)), which halves.
///    An odd radix adds up turned(x[r], turn) >> (g - 1). Radix 4 makes its sums exactly, and takes turned(sum, turn)
///    >> 1, or sum >> 2 where j or q is 0. Radix 2 comes last, and takes sum >> 1.
/// 5. With a = Z[k] and b = Z[M - k]: E = (a + conj b) >> 1 and R = turned(-i (a - conj b), splitTurn) give
///    X[k] = E + R and X[M - k] = conj(E - R). X[0] and X[M] are Z[0].re plus and minus Z[0].im.
/// 6. Complex: v = fixed(X * multiplier, shift + s), where fixed(v, n) = rescale(v, n limited to 0 .. 62).
/// 7. A bin's level is (|X|^2 >> powerShift) + fixed(noise's mantissa, -its exponent - 2 * b), with b as in step 1 for
///    the windowed samples; or for Magnitude, root(|X|^2). A band's is the sum of levels times its weights.
/// 8. The level becomes a Floating, times 2^-2s for Power and 2^-s for Magnitude. The offset is added, with the smaller
///    mantissa shifted right first, and the floor taken if it is larger.
/// 9. With a root, the mantissa becomes root(mantissa * 2^n) and the exponent (exponent - n) / 2, with n 28 or 29.
///    Then v = fixed(mantissa * multiplier, shift - exponent).
/// 10. With a logarithm, v = fixed(L * multiplier + addend, shift), for L = (exponent + 30) * 2^16 +
///    between(logs, (mantissa >> 24) - 64, mantissa >> 8).
///
/// between(t, i, f) = t[i] + ((t[i + 1] - t[i]) * (f mod 2^16) >> 16). root(0) = 0, and else with z the leading zeros
/// of 64 bits, rounded down to even, and m = (v << z) >> 32: root(v) = between(roots, (m >> 25) - 32, m >> 9) << 10 >>
/// z / 2. The result is v plus the zero point.
struct SpectrumRule {
    static constexpr int powerShift = 12;

    int frameBits = 0;
    std::int32_t emphasis = 0;
    std::vector<std::int32_t> window;
    std::vector<int> radices;
    std::vector<std::int32_t> turns;      ///< exp(-2 pi i k / M) in Q0.15, as pairs
    std::vector<std::int32_t> splitTurns; ///< exp(-pi i k / M), up to k = M / 2
    Floating noise;
    std::vector<std::int32_t> bandRuns; ///< each band's first bin and count of bins
    std::vector<std::int32_t> bandWeights;
    Floating offset;
    Floating floor;
    std::vector<std::int32_t> roots; ///< where it takes any
    std::vector<std::int32_t> logs;  ///< likewise
    std::int32_t multiplier = 0;
    std::int64_t addend = 0;
    int shift = 0;

    bool operator==(const SpectrumRule&) const = default;
};

/// How many complex numbers a real transform of this length is made of: M.
int complexCount(int length);

/// The odd primes of the count, then its 4s if they are wanted, then its 2s.
std::vector<int> radicesOf(int count, bool withFours);

/// Where those radices leave each frequency up to M - 1. Then M, which lies behind them.
std::vector<std::int32_t> frequencyPlaces(const std::vector<int>& radices);

/// The cosines and negated sines of 2 pi k / period, for so many k from 0, as pairs.
std::vector<double> turnsOf(int count, int period);

/// For rows of weights: each one's first column that is not 0, and the count up to its last.
std::vector<std::int32_t> bandRunsOf(const std::vector<float>& weights, int columns);

} // namespace binpoint
