#pragma once

#include <algorithm>
#include <cmath>

namespace binpoint {

/// The SQNR of a result without any error, since JSON and tables have no infinity.
inline constexpr double perfectSqnrDb = 200;

/// From the sums of the squared values and of the squared errors.
inline double sqnrDb(double signal, double noise)
{
    return noise == 0 ? perfectSqnrDb : std::clamp(10 * std::log10(signal / noise), -perfectSqnrDb, perfectSqnrDb);
}

/// Noise as a share of the signal. Independent errors add up in this measure.
inline double noiseShare(double sqnrDb)
{
    return std::pow(10, -sqnrDb / 10);
}

} // namespace binpoint
