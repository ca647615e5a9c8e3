#pragma once

#include "model/program/qformat.h"
#include "model/program/rescale.h"

#include <algorithm>
#include <cmath>

/// The one home of rounding: ties go up.
namespace binpoint {

/// value * 2^-shift, rounded. A left shift first limits the value to a size that saturates any format.
inline std::int64_t rescale(std::int64_t value, int shift)
{
    constexpr std::int64_t saturating = std::int64_t{1} << -Rescale::leastShift;
    if (shift <= 0)
        return shift == 0 ? value : std::clamp(value, -saturating, saturating) << -shift;
    return ((value >> (shift - 1)) + 1) >> 1;
}

inline std::int64_t rescale(std::int64_t value, const Rescale& how)
{
    value *= how.multiplier;
    return how.zeroPoint +
           (how.rounding == Rounding::Down && how.shift > 0 ? value >> how.shift : rescale(value, how.shift));
}

/// QFormat::quantize for many values.
class Quantizer {
public:
    explicit Quantizer(QFormat format)
        : m_step(format.step()), m_scale(1 / m_step), m_lowest(format.lowest() - format.zeroPoint),
          m_highest(format.highest() - format.zeroPoint), m_zeroPoint(format.zeroPoint), m_isExact(format.scale == 1)
    {
    }

    std::int32_t operator()(double real) const { return steps(real) + m_zeroPoint; }

    /// The real number that the format makes of this one.
    double nearest(double real) const { return steps(real) * m_step; }

private:
    std::int32_t steps(double real) const
    {
        // Any other product is rounded, and must be rounded as set_input does it on the chip.
        const double product = m_isExact ? real * m_scale : static_cast<float>(real) * static_cast<float>(m_scale);
        const double scaled = std::isnan(real) ? 0 : std::clamp(product, m_lowest, m_highest);
        const auto whole = static_cast<std::int32_t>(scaled);
        const double rest = scaled - whole;
        return whole + (rest >= 0.5 ? 1 : 0) - (rest < -0.5 ? 1 : 0);
    }

    double m_step;
    double m_scale;
    double m_lowest;
    double m_highest;
    std::int32_t m_zeroPoint;
    bool m_isExact;
};

} // namespace binpoint
