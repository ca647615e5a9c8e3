#include "model/program/qformat.h"

#include "model/base/error.h"
#include "model/graph/graph.h"
#include "model/program/rounding.h"

#include <QRegularExpression>
#include <algorithm>
#include <charconv>
#include <utility>

namespace binpoint {
namespace {

bool takeLetter(std::string_view& text, char capital)
{
    const bool found = !text.empty() && std::toupper(static_cast<unsigned char>(text[0])) == capital;
    text.remove_prefix(found ? 1 : 0);
    return found;
}

bool takeNumber(std::string_view& text, std::int16_t& number)
{
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text.remove_prefix(end - text.data());
    return error == std::errc{};
}

QFormat parseScaled(std::string_view text)
{
    static const QRegularExpression form(R"(^([0-9.eE+-]+)\*\(?(u?)int(8|16)([+-][0-9]{1,5})?\)?$)",
                                         QRegularExpression::CaseInsensitiveOption);
    const QRegularExpressionMatch match = form.match(QString::fromUtf8(text.data(), std::ssize(text)).remove(' '));
    const FileScale file{match.captured(1).toFloat(), -match.captured(4).toInt(), match.captured(3).toInt(),
                         match.captured(2).isEmpty()};
    if (!file.isUsable())
        refuse("'{}' is not a format; write a scale above 0 and a zero point among the integers, such as "
               "0.0474*(int8+18), or a Q format such as Q3.4",
               text);
    return QFormat::of(file);
}

std::string centredType(const QFormat& format)
{
    const std::string type = fmt::format("{}int{}", format.isSigned ? "" : "u", format.bits);
    return format.zeroPoint == 0 ? type : fmt::format("({}{:+})", type, -format.zeroPoint);
}

} // namespace

QFormat QFormat::of(const FileScale& file)
{
    const int exponent = std::ilogb(file.scale);
    return {file.bits, -exponent, file.isSigned, false, std::ldexp(file.scale, -exponent), file.zeroPoint};
}

QFormat QFormat::parseFor(std::string_view text, bool ofWeights)
{
    if (text.find('*') != std::string_view::npos)
        return parseScaled(text);
    std::string_view rest = text.substr(0, text.find_last_not_of(' ') + 1);
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    const bool isSigned = !takeLetter(rest, 'U');
    std::int16_t integer = 0;
    std::int16_t fraction = 0;
    const bool begins = takeLetter(rest, 'Q') && takeNumber(rest, integer);
    if (begins && rest.empty()) {
        // CMSIS names only the fraction bits, of formats that have no integer bits.
        fraction = std::exchange(integer, std::int16_t{0});
        if (const int bits = fraction + (isSigned ? 1 : 0); bits != 8 && bits != 16 && bits != 32)
            refuse("{} does not say how many bits there are; write Qm.n, such as {}, or one of Q7, Q15 and Q31", text,
                   QFormat{bits < 8 ? 8 : 16, fraction, isSigned}.text());
    } else if (!begins || !takeLetter(rest, '.') || !takeNumber(rest, fraction) || !rest.empty()) {
        refuse("'{}' is not a format; write Qm.n (signed) or UQm.n (unsigned), such as Q3.4 or UQ3.5", text);
    }
    const int bits = integer + fraction + (isSigned ? 1 : 0);
    if (bits == 32 && !isSigned)
        refuse("{} is unsigned, but a format of 32 bits has a sign, such as {}", text,
               QFormat{32, fraction - 1}.text());
    if (bits != 8 && bits != 16 && bits != 32 && !(ofWeights && bits == 4))
        refuse("{} has {} bits{}, but {}, such as {} or {}", text, bits, isSigned ? " with its sign" : "",
               ofWeights ? "weights must have 4, 8 or 16" : "a format must have 8, 16 or 32",
               QFormat{8, fraction + 8 - bits, isSigned}.text(), QFormat{16, fraction + 16 - bits, isSigned}.text());
    if (fraction < minFraction || fraction > maxFraction)
        refuse("{} is out of range: a format has between {} and {} fraction bits", text, minFraction, maxFraction);
    return {bits, fraction, isSigned};
}

std::string QFormat::text() const
{
    if (!isPlain())
        return fmt::format("{}*{}", static_cast<float>(step()), centredType(*this));
    return *this == index() ? "int32" : fmt::format("{}Q{}.{}", isSigned ? "" : "U", integerBits(), fraction);
}

std::string QFormat::label() const
{
    return isPlain() ? text() : fmt::format("{:.3g}*{}", step(), centredType(*this));
}

double QFormat::step() const
{
    return std::ldexp(double{scale}, -fraction);
}

std::int32_t QFormat::quantize(double real) const
{
    return Quantizer(*this)(real);
}

QFormat plainFormat(QFormat format)
{
    if (format.isPlain())
        return format;
    QFormat plain{format.bits, std::min(format.fraction + 1, QFormat::maxFraction), format.lowestReal() < 0};
    while (plain.fraction > QFormat::minFraction &&
           (plain.lowestReal() > format.lowestReal() || plain.highestReal() + plain.step() < format.highestReal()))
        --plain.fraction;
    return plain;
}

QFormat withPointMoved(QFormat format, int places)
{
    if (!format.isPlain()) // the Q format that holds it is one step wider already
        return withPointMoved(plainFormat(format), places > 0 ? places - 1 : places);
    format.fraction = std::clamp(format.fraction - places, QFormat::minFraction, QFormat::maxFraction);
    return format;
}

QFormat withBits(QFormat format, int bits)
{
    format = plainFormat(format);
    const bool gainsSign = bits == 32 && !format.isSigned;
    return withPointMoved({bits, format.fraction, format.isSigned || gainsSign},
                          format.bits - bits + (gainsSign ? 1 : 0));
}

} // namespace binpoint
