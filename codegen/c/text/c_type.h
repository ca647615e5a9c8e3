#pragma once

#include "model/program/qformat.h"

#include <concepts>
#include <span>
#include <vector>

namespace binpoint::c {

enum class Type { I8, U8, I16, U16, I32, I64, Float };

/// "uint8_t"
std::string typeName(Type type);
/// The name under which the arena holds the type, whose bytes hold other types at other times.
std::string arenaTypeName(Type type);
/// "u8": the end of a helper's name, and the arena's member of that type.
std::string typeTag(Type type);
int typeBytes(Type type);

template <std::integral T>
T roundedUp(T value, std::type_identity_t<T> multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

Type typeOf(const QFormat& format);
/// The format of an integer type of up to 32 bits, without fraction bits.
QFormat formatOf(Type type);

/// An array of numbers of one type, as a little-endian machine stores it.
struct Numbers {
    Type type = Type::I8;
    std::string bytes;

    static Numbers of(std::span<const float> values);
    template <class Integer>
    static Numbers of(Type type, const std::vector<Integer>& values)
    {
        Numbers numbers{type, {}};
        const int width = typeBytes(type);
        numbers.bytes.reserve(values.size() * width);
        for (const Integer value : values)
            for (int byte = 0; byte < width; ++byte)
                numbers.bytes.push_back(static_cast<char>(static_cast<std::int64_t>(value) >> (8 * byte)));
        return numbers;
    }
    /// In the narrowest type that holds them all.
    static Numbers narrowest(const std::vector<std::int32_t>& values);

    std::size_t size() const { return bytes.size() / typeBytes(type); }
    std::int64_t integer(std::size_t index) const;
    float real(std::size_t index) const;
    std::string literal(std::size_t index) const;
};

/// A C expression for exactly this value.
std::string integerLiteral(std::int64_t value);
std::string floatLiteral(float value);

} // namespace binpoint::c
