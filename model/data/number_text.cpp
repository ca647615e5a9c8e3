#include "model/data/number_text.h"

#include <QByteArrayView>
#include <QStringList>
#include <cmath>
#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace binpoint {
namespace {

void replaceAll(std::string& text, std::string_view from, std::string_view to)
{
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
}

/// "1,234,567" but neither "0,123" nor "12,34".
bool isGrouped(std::string_view whole, char groupMark)
{
    if (whole.starts_with('-'))
        whole.remove_prefix(1);
    if (whole.size() % 4 == 0 || whole.starts_with('0'))
        return false;
    for (std::size_t i = 0; i < whole.size(); ++i)
        if ((whole[i] == groupMark) != ((whole.size() - i) % 4 == 0))
            return false;
    return true;
}

std::optional<float> parsePlain(std::string_view text)
{
    // Qt would skip white space, which here is a group mark or a separator.
    if (text.empty() || text.front() <= ' ' || text.back() <= ' ')
        return std::nullopt;
    if (text == "-nan") // as C prints it
        text.remove_prefix(1);
    if (text == "Infinity" || text == "-Infinity") // as JavaScript and Java do
        text.remove_suffix(std::size("inity") - 1);
    bool valid = false;
    const double value = QByteArrayView(text).toDouble(&valid);
    if (!valid)
        return std::nullopt;
    return static_cast<float>(value);
}

} // namespace

std::optional<float> parseNumber(std::string_view text, char decimalMark)
{
    if (decimalMark == '.')
        if (const std::optional<float> value = parsePlain(text))
            return value;

    const char groupMark = decimalMark == '.' ? ',' : '.';
    std::string plain(text.substr(text.starts_with('+') ? 1 : 0));
    replaceAll(plain, "\u2212", "-");
    for (const std::string_view otherGroupMark : {" ", "\u00A0", "\u202F", "'", "\u2019"})
        replaceAll(plain, otherGroupMark, {&groupMark, 1});
    if (const std::size_t lastGroup = plain.rfind(groupMark); lastGroup != std::string::npos) {
        const std::size_t fraction = plain.find(decimalMark);
        if (lastGroup > fraction || !isGrouped(std::string_view(plain).substr(0, fraction), groupMark))
            return std::nullopt;
        std::erase(plain, groupMark);
    }
    std::ranges::replace(plain, decimalMark, '.');
    return parsePlain(plain);
}

std::optional<std::vector<float>> parseNumberList(std::string_view text)
{
    std::vector<float> values;
    for (const QString& part : QString::fromUtf8(text.data(), std::ssize(text)).toLower().split(',')) {
        const std::string word = part.trimmed().toStdString();
        const std::optional<float> value = word == "true" ? 1 : word == "false" ? 0 : parseNumber(word, '.');
        if (!value || !std::isfinite(*value))
            return std::nullopt;
        values.push_back(*value);
    }
    return values;
}

std::string exactText(float value)
{
    const bool hasAtMost16Bits = (std::bit_cast<std::uint32_t>(value) & 0xFF) == 0;
    return hasAtMost16Bits ? fmt::format("{}", static_cast<double>(value)) : fmt::format("{}", value);
}

bool isNumber(std::string_view text)
{
    return parseNumber(text, '.') || parseNumber(text, ',');
}

} // namespace binpoint
