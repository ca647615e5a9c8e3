#pragma once

#include "model/program/qformat.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace binpoint {

enum class Rounding {
    Nearest, ///< ties go up
    Down,
};

/// How an exact integer becomes one of the result's format. rounding.h applies it.
struct Rescale {
    /// Past these, every format saturates or gets 0.
    static constexpr int leastShift = -31;
    static constexpr int mostShift = 62;
    /// Past this, every format of up to 16 bits saturates.
    static constexpr int leastShortShift = -17;
    /// Few enough for the 32 by 16 bit products of small processors.
    static constexpr int multiplierBits = 15;
    /// With a multiplier or a zero point the shift lies from 0 to this, so that 64 bits hold the addend.
    static constexpr int mostScaledShift = 46;

    int shift = 0; ///< to the right
    Rounding rounding = Rounding::Nearest;
    /// Only a format with a scale or a zero point needs these. The one acts before the shift, and the other after it.
    std::int32_t multiplier = 1;
    std::int32_t zeroPoint = 0;

    /// From an integer with so many fraction bits to the format.
    static Rescale between(int from, QFormat to)
    {
        return {std::clamp(from - to.fraction, to.isLong() ? leastShift : leastShortShift, mostShift)};
    }

    /// From an integer that counts such units, with a multiplier of so many bits.
    static Rescale scaling(double unit, QFormat to, int bits = multiplierBits);
    /// The same with the least multiplier.
    Rescale reduced() const;

    /// What is added before the shift, so that it rounds.
    std::int64_t half() const
    {
        return shift > 0 && rounding == Rounding::Nearest ? std::int64_t{1} << (shift - 1) : 0;
    }
    /// The half, and the zero point as it is before the shift.
    std::int64_t addend() const { return half() + (zeroPoint == 0 ? 0 : zeroPoint * (std::int64_t{1} << shift)); }
    bool isPlain() const { return multiplier == 1 && zeroPoint == 0; }
    bool changesNothing() const { return shift == 0 && multiplier == 1; }
    bool operator==(const Rescale&) const = default;
};

/// A node's rescales, and what picks among them. Asking by anything else is a std::logic_error, unless there is only
/// the one for the whole node.
struct Rescales {
    enum class By {
        Node,
        Channel, ///< Conv and Dense
        Operand, ///< Concat and LoopState
        Sign,    ///< PRelu: of its first operand, with the negative side second
    };

    By by = By::Node;
    std::vector<Rescale> each;

    const Rescale& whole() const { return pick(By::Node, 0); }
    const Rescale& ofChannel(int channel) const { return pick(By::Channel, channel); }
    const Rescale& ofOperand(int operand) const { return pick(By::Operand, operand); }
    const Rescale& ofSign(bool negative) const { return pick(By::Sign, negative ? 1 : 0); }

    /// Null unless all are equal.
    const Rescale* common() const;
    std::vector<int> shifts() const;
    bool shiftsLeft() const;
    bool arePlain() const;

    bool operator==(const Rescales&) const = default;

private:
    const Rescale& pick(By wanted, int index) const;
};

} // namespace binpoint
