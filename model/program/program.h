#pragma once

#include "model/data/preprocessing.h"
#include "model/graph/graph.h"
#include "model/program/profile.h"
#include "model/program/qformat.h"
#include "model/program/rescale.h"
#include "model/program/spectrum_rule.h"
#include "model/program/table.h"

#include <map>

// Every node computes an exact integer v, and its result is clamp(rescale(v, shift), low, high), where
// rescale(v, s) = floor((v + 2^(s-1)) / 2^s) for s > 0, and v * 2^-s otherwise, as if integers had no width.
// With Rounding::Down, the 2^(s-1) is left out.
// Where a format has a scale or a zero point, the result is clamp(rescale(v * multiplier, shift) + zeroPoint, low,
// high), and v is made of the operands less their own zero points. Only a Table takes its operand as it is. The structs
// below say what v is. Where there is none, v is the moved element, the largest, the smallest or the sum.

namespace binpoint {

/// Conv and Dense: v = bias[o] + the sum of products, for each output channel o.
struct IntegerWeights {
    int bits = 8;
    std::vector<int> fractions; ///< of each output channel's weights
    std::vector<std::int16_t>
        kernel; ///< in the order of Weights::kernel; only a typed format or a file's scale uses its lowest integer
    std::vector<std::int64_t> bias;
    std::vector<float> scales; ///< of each channel, as in a QFormat; none where all are 1

    QFormat format(std::size_t channel) const
    {
        return {bits, fractions[channel], true, false, scales.empty() ? 1 : scales[channel]};
    }
    bool operator==(const IntegerWeights&) const = default;
};

/// Binary. With A = rescale(a * factorA, shiftA) and B likewise, v is A + B, A - B, A * B, the larger, the smaller,
/// or A > B. Divide: v = floor(A / B), or where B is 0, the sign of A times 2^62. PRelu: v = a where a >= 0, and
/// else a * b. Both shifts are 0 or negative, so that A and B are exact, unless the
/// formats lie more than 44 bits apart (30 where the coarser one has 32 bits).
struct Alignment {
    int shiftA = 0;
    int shiftB = 0;
    std::int32_t factorA = 1; ///< these bring operands of different scales to one unit
    std::int32_t factorB = 1;

    bool operator==(const Alignment&) const = default;
};

/// An average Pool and Reduce's Mean: v = sum * reciprocals[count of elements].
struct Average {
    std::map<int, std::int32_t> reciprocals;

    bool operator==(const Average&) const = default;
};

/// Normalize, over n elements. X = floor(x * 2^guardBits). d = X - floor((sum of X + floor(n / 2)) / n) if centred,
/// else X. V = the sum of d^2, plus epsilon. With k the number for which V * 4^k lies in [2^60, 2^62):
/// v = d * floor(gain / floor(sqrt(V * 4^k))), and the shift is clamp(the node's shift - k, 0, 62).
struct Normalizer {
    int guardBits = 0;
    std::int64_t epsilon = 1; ///< at least 1
    std::int64_t gain = 0;    ///< below 2^61

    bool operator==(const Normalizer&) const = default;
};

/// Interpolate: v = x[lower] * (2^14 - weight) + x[min(lower + 1, length - 1)] * weight, for each position.
struct Interpolation {
    static constexpr int weightBits = 14;
    std::vector<int> lower;
    std::vector<int> weights;

    bool operator==(const Interpolation&) const = default;
};

/// The curve Floor: v = x >> bits.
struct WholePart {
    int bits = 0;
    bool operator==(const WholePart&) const = default;
};

/// Constant: its elements. Pad: the one value to pad with, already in the output format.
struct Literals {
    std::vector<std::int32_t> values;

    bool operator==(const Literals&) const = default;
};

using Rule = std::variant<std::monostate, IntegerWeights, Alignment, Average, Table, Normalizer, Interpolation,
                          Literals, WholePart, SpectrumRule>;

// The rules from here on are other runtimes'. Each gives the result itself, with no rescale after it.

/// An average: the sum divided by the count of elements, rounded toward zero.
struct TruncatedAverage {
    bool operator==(const TruncatedAverage&) const = default;
};

/// Softmax. With d = x - (largest x - 8): floor(2^20 / the sum of 2^d over all d > 0) >> (13 - d), or 0 where
/// d <= 0. So each step of a logit doubles its share, whatever its format.
struct BaseTwoShares {
    bool operator==(const BaseTwoShares&) const = default;
};

/// The Add that ends a GRU's n + z * (h - n), in Q0.15: rescale(z * h, 15) + rescale((32767 - z) * n, 15).
struct GatedBlend {
    NodeId z = 0;
    NodeId h = 0; ///< n is the node's first operand

    bool operator==(const GatedBlend&) const = default;
};

using RuntimeRule = std::variant<std::monostate, TruncatedAverage, BaseTwoShares, GatedBlend>;

/// All that one node needs to run on integers.
struct Arithmetic {
    QFormat format;
    std::int32_t low = 0;           ///< the format's limits, narrowed by the node's Clamp
    std::vector<std::int32_t> high; ///< one, or one per channel
    Rescales rescales;
    /// 32 if v plus the rounding half always fits int32_t and every shift is below 32, else 64. A left shift may still
    /// overflow that width, so it has to saturate first. A multiplier counts here too, except in a Conv or Dense.
    int accumulatorBits = 32;
    Rule rule;
    RuntimeRule runtimeRule; ///< where a profile sets it, it stands in for the rule and the rescales

    bool operator==(const Arithmetic&) const = default;
};

/// What the simulator runs and the exporters write. They take no decision of their own about a value.
struct Program {
    std::shared_ptr<const Graph> graph;
    std::vector<Arithmetic> arithmetic; ///< by node; none in a float program, which runs the graph as it is
    Preprocessing preprocessing;
    Profile profile = Profile::Native;
    std::vector<std::string> classNames; ///< may be empty

    bool isFloat() const { return arithmetic.empty(); }
    /// Only in fixed point.
    const QFormat& format(NodeId id) const { return arithmetic[id].format; }
};

/// Identifies every integer of the program, so that firmware can be matched to its project.
std::uint32_t planHash(const Program& program);

} // namespace binpoint
