#pragma once

#include <QtEndian>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace binpoint {

/// How a file stores each number of an array.
struct NumberType {
    enum class Kind { Unsigned, Signed, Float, BrainFloat };

    Kind kind = Kind::Float;
    int bytes = 4;
    bool bigEndian = false;

    /// By NumPy's name ("int16") or its code ("i2", ">i2"). Nothing for a type that is not a real number.
    static std::optional<NumberType> parse(std::string_view name);
};

/// As many numbers as the bytes hold in full.
std::vector<float> decodeNumbers(std::string_view bytes, NumberType type);

template <class Number>
std::string littleEndianBytes(const std::vector<Number>& numbers)
{
    std::string bytes(numbers.size() * sizeof(Number), '\0');
    for (std::size_t i = 0; i < numbers.size(); ++i)
        qToLittleEndian(numbers[i], bytes.data() + i * sizeof(Number));
    return bytes;
}

} // namespace binpoint
