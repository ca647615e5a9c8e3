#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace binpoint {

struct FileScale;

/// real = integer * 2^-fraction. Only one that a quantized file brought has a scale and a zero point, and then
/// real = (integer - zeroPoint) * scale * 2^-fraction.
struct QFormat {
    static constexpr int minFraction = -40;
    static constexpr int maxFraction = 60;

    int bits = 8; ///< 8, 16, or with a sign 32; weights may have 4
    int fraction = 7;
    bool isSigned = true;
    bool holdsIndices = false;
    float scale = 1; ///< at least 1, and below 2
    std::int32_t zeroPoint = 0;

    static constexpr QFormat index() { return {32, 0, true, true}; }
    static QFormat of(const FileScale& file);
    /// Reads "Q3.4" or "UQ3.5", "Q15" as CMSIS means it, and a scale as in "0.0474*(int8+18)". Refuses anything else,
    /// saying why.
    static QFormat parse(std::string_view text) { return parseFor(text, false); }
    /// Only weights may have 4 bits.
    static QFormat parseFor(std::string_view text, bool ofWeights);
    std::string text() const;
    /// For people: the text, with only three digits of a scale.
    std::string label() const;

    /// Whether it is a Q format, without a scale or a zero point.
    bool isPlain() const { return scale == 1 && zeroPoint == 0; }
    /// Whether it holds reals in 32 bits, so that their arithmetic needs 64.
    bool isLong() const { return bits == 32 && !holdsIndices; }
    int integerBits() const { return bits - fraction - (isSigned ? 1 : 0); }
    std::int32_t lowest() const { return isSigned ? static_cast<std::int32_t>(-(std::int64_t{1} << (bits - 1))) : 0; }
    std::int32_t highest() const
    {
        return static_cast<std::int32_t>((std::int64_t{1} << (isSigned ? bits - 1 : bits)) - 1);
    }
    double step() const;
    double real(std::int64_t integer) const { return static_cast<double>(integer - zeroPoint) * step(); }
    double lowestReal() const { return real(lowest()); }
    double highestReal() const { return real(highest()); }

    /// Rounds to nearest with ties going up, and saturates. NaN counts as 0.
    std::int32_t quantize(double real) const;

    bool operator==(const QFormat&) const = default;
};

/// The finest Q format of the same width that holds its range.
QFormat plainFormat(QFormat format);
/// The same bits with the binary point moved right by so many places, so with a range that many times doubled.
/// This and the next give a Q format.
QFormat withPointMoved(QFormat format, int places);

/// The same range in another width.
QFormat withBits(QFormat format, int bits);

} // namespace binpoint
