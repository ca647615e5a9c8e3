#include "model/data/number_type.h"

#include <QFloat16>

#include <array>
#include <bit>
#include <stdexcept>

namespace binpoint {
namespace {

using Kind = NumberType::Kind;

struct Spelling {
    std::string_view name;
    std::string_view code;
    NumberType type;
};

constexpr std::array<Spelling, 12> spellings{{
    {"bool", "b1", {Kind::Unsigned, 1}},
    {"uint8", "u1", {Kind::Unsigned, 1}},
    {"uint16", "u2", {Kind::Unsigned, 2}},
    {"uint32", "u4", {Kind::Unsigned, 4}},
    {"uint64", "u8", {Kind::Unsigned, 8}},
    {"int8", "i1", {Kind::Signed, 1}},
    {"int16", "i2", {Kind::Signed, 2}},
    {"int32", "i4", {Kind::Signed, 4}},
    {"int64", "i8", {Kind::Signed, 8}},
    {"float16", "f2", {Kind::Float, 2}},
    {"float32", "f4", {Kind::Float, 4}},
    {"float64", "f8", {Kind::Float, 8}},
}};

template <class Bits, class Convert>
std::vector<float> decode(std::string_view bytes, bool bigEndian, Convert convert)
{
    std::vector<float> values(bytes.size() / sizeof(Bits));
    for (std::size_t i = 0; i < values.size(); ++i) {
        const char* at = bytes.data() + i * sizeof(Bits);
        values[i] = static_cast<float>(convert(bigEndian ? qFromBigEndian<Bits>(at) : qFromLittleEndian<Bits>(at)));
    }
    return values;
}

template <class Bits, class Real>
std::vector<float> decode(std::string_view bytes, NumberType type)
{
    switch (type.kind) {
    case Kind::Unsigned:
        return decode<Bits>(bytes, type.bigEndian, [](Bits bits) { return bits; });
    case Kind::Signed:
        return decode<Bits>(bytes, type.bigEndian, [](Bits bits) { return std::make_signed_t<Bits>(bits); });
    case Kind::Float:
        return decode<Bits>(bytes, type.bigEndian, [](Bits bits) { return std::bit_cast<Real>(bits); });
    case Kind::BrainFloat:
        return decode<Bits>(bytes, type.bigEndian,
                            [](Bits bits) { return std::bit_cast<float>(static_cast<quint32>(bits) << 16); });
    }
    throw std::logic_error("unknown kind of number");
}

} // namespace

std::optional<NumberType> NumberType::parse(std::string_view name)
{
    const bool bigEndian = name.starts_with('>');
    if (name.find_first_of("<>|=") == 0)
        name.remove_prefix(1);
    for (const Spelling& spelling : spellings)
        if (name == spelling.name || name == spelling.code)
            return NumberType{spelling.type.kind, spelling.type.bytes, bigEndian};
    return std::nullopt;
}

std::vector<float> decodeNumbers(std::string_view bytes, NumberType type)
{
    switch (type.bytes) {
    case 1:
        return decode<quint8, quint8>(bytes, type);
    case 2:
        return decode<quint16, qfloat16>(bytes, type);
    case 4:
        return decode<quint32, float>(bytes, type);
    case 8:
        return decode<quint64, double>(bytes, type);
    }
    throw std::logic_error("unknown width of number");
}

} // namespace binpoint
