#include "codegen/c/text/c_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace binpoint::c {
namespace {

struct TypeFacts {
    std::string_view name;
    std::string_view tag;
    int bytes;
    bool isSigned;
};

const TypeFacts& facts(Type type)
{
    static constexpr std::array<TypeFacts, 7> table{{{"int8_t", "i8", 1, true},
                                                     {"uint8_t", "u8", 1, false},
                                                     {"int16_t", "i16", 2, true},
                                                     {"uint16_t", "u16", 2, false},
                                                     {"int32_t", "i32", 4, true},
                                                     {"int64_t", "i64", 8, true},
                                                     {"float", "f32", 4, true}}};
    return table.at(static_cast<std::size_t>(type));
}

} // namespace

std::string typeName(Type type)
{
    return std::string(facts(type).name);
}

std::string arenaTypeName(Type type)
{
    return type == Type::I32 || type == Type::I64 ? fmt::format("model_{}_t", typeTag(type)) : typeName(type);
}

std::string typeTag(Type type)
{
    return std::string(facts(type).tag);
}

int typeBytes(Type type)
{
    return facts(type).bytes;
}

Type typeOf(const QFormat& format)
{
    if (format.bits == 8)
        return format.isSigned ? Type::I8 : Type::U8;
    if (format.bits == 16)
        return format.isSigned ? Type::I16 : Type::U16;
    return Type::I32;
}

QFormat formatOf(Type type)
{
    return {std::min(8 * typeBytes(type), 32), 0, facts(type).isSigned};
}

Numbers Numbers::of(std::span<const float> values)
{
    std::vector<std::uint32_t> words(values.size());
    std::ranges::transform(values, words.begin(), [](float value) { return std::bit_cast<std::uint32_t>(value); });
    return of(Type::Float, words);
}

Numbers Numbers::narrowest(const std::vector<std::int32_t>& values)
{
    const auto [least, greatest] = std::ranges::minmax(values);
    for (const Type type : {Type::U8, Type::I8, Type::I16, Type::U16})
        if (least >= formatOf(type).lowest() && greatest <= formatOf(type).highest())
            return of(type, values);
    return of(Type::I32, values);
}

std::int64_t Numbers::integer(std::size_t index) const
{
    const int width = typeBytes(type);
    std::uint64_t bits = 0;
    for (int byte = 0; byte < width; ++byte)
        bits |= std::uint64_t{static_cast<std::uint8_t>(bytes[index * width + byte])} << (8 * byte);
    const int unused = facts(type).isSigned ? 64 - 8 * width : 0;
    return static_cast<std::int64_t>(bits << unused) >> unused;
}

float Numbers::real(std::size_t index) const
{
    return std::bit_cast<float>(static_cast<std::int32_t>(integer(index)));
}

std::string Numbers::literal(std::size_t index) const
{
    return type == Type::Float ? floatLiteral(real(index)) : integerLiteral(integer(index));
}

std::string integerLiteral(std::int64_t value)
{
    if (value == std::numeric_limits<std::int32_t>::min())
        return "INT32_MIN";
    return std::to_string(value);
}

std::string floatLiteral(float value)
{
    if (std::isnan(value))
        return "NAN";
    if (std::isinf(value))
        return value < 0 ? "-INFINITY" : "INFINITY";
    const std::string digits = fmt::format("{}", value);
    return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

} // namespace binpoint::c
