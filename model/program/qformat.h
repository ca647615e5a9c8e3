#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace binpoint {

/// real = integer * 2^-fraction
struct QFormat {
    static constexpr int minFraction = -40;
    static constexpr int maxFraction = 60;

    int bits = 8; ///< 8, 16, or with a sign 32
    int fraction = 7;
    bool isSigned = true;
    bool holdsIndices = false;

    static constexpr QFormat index() { return {32, 0, true, true}; }
    /// Reads "Q3.4" or "UQ3.5", and "Q15" as CMSIS means it. Refuses anything else, saying why.
    static QFormat parse(std::string_view text);
    std::string text() const;

    /// Whether it holds reals in 32 bits, so that their arithmetic needs 64.
    bool isLong() const { return bits == 32 && !holdsIndices; }
    int integerBits() const { return bits - fraction - (isSigned ? 1 : 0); }
    std::int32_t lowest() const { return isSigned ? static_cast<std::int32_t>(-(std::int64_t{1} << (bits - 1))) : 0; }
    std::int32_t highest() const
    {
        return static_cast<std::int32_t>((std::int64_t{1} << (isSigned ? bits - 1 : bits)) - 1);
    }
    double step() const;
    double lowestReal() const { return lowest() * step(); }
    double highestReal() const { return highest() * step(); }

    /// Rounds to nearest with ties going up, and saturates. NaN gives 0.
    std::int32_t quantize(double real) const;

    bool operator==(const QFormat&) const = default;
};

/// The same bits with the binary point moved right by so many places, so with a range that many times doubled.
QFormat withPointMoved(QFormat format, int places);

/// The same range in another width.
QFormat withBits(QFormat format, int bits);

} // namespace binpoint
