#pragma once

#include "model/program/qformat.h"

#include <span>
#include <vector>

namespace binpoint {

/// How a tensor's values are spread.
struct Histogram {
    static constexpr int binCount = 4096;
    static constexpr int lowestOctave = -64;
    static constexpr int octaveCount = 128;

    float min = 0;
    float max = 0;
    double limit = 1;                   ///< a power of two above every magnitude; the bins cover [-limit, limit)
    std::uint64_t zeros = 0;            ///< exact zeros, which every format holds and the bins leave out
    std::vector<std::uint64_t> bins;    ///< binCount of them
    std::vector<std::uint64_t> octaves; ///< entry i counts magnitudes in [2^k, 2^(k+1)), where k = lowestOctave + i

    /// Empty, and ready for values between min and max.
    static Histogram covering(float min, float max);
    static Histogram of(std::span<const float> values);

    void add(std::span<const float> values);
    void merge(const Histogram& other);

    std::uint64_t total() const;
    double binWidth() const { return 2 * limit / binCount; }
    double binStart(int bin) const { return bin * binWidth() - limit; }
};

/// Sums over a tensor's values, were they rounded to a step and limited to a range.
struct RangeEffect {
    double signal = 0;
    double noise = 0;
    double clipped = 0;
};

RangeEffect effectOfRange(const Histogram& histogram, double lowest, double highest, double step);

/// What a format would do to a tensor.
struct Score {
    QFormat format;
    double kld = 0;
    double sqnrDb = 0;
    double clippedShare = 0; ///< 0 to 1
};

/// Estimated from the bins, so it takes microseconds and works for any format.
Score score(const Histogram& histogram, QFormat format);

} // namespace binpoint
