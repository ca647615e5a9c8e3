#include "model/base/units.h"

#include <QRegularExpression>
#include <fmt/format.h>

#include <cmath>

namespace binpoint {

std::string bytesText(std::int64_t bytes)
{
    const double kilobytes = static_cast<double>(bytes) / 1024;
    if (std::abs(kilobytes) < 1)
        return fmt::format("{} B", bytes);
    return std::abs(kilobytes) < 1024 ? fmt::format("{:.1f} KB", kilobytes)
                                      : fmt::format("{:.2f} MB", kilobytes / 1024);
}

std::optional<std::int64_t> parseBytes(const std::string& text)
{
    constexpr int byPrefix = 0;
    const QString typed = QString::fromStdString(text).trimmed().toUpper();
    if (const std::int64_t bytes = typed.toLongLong(nullptr, byPrefix); bytes > 0)
        return bytes;
    const auto match = QRegularExpression(R"(^(?:(\d+(?:\.\d+)?) ?([KMG])(?:I?B)?|(\d+) ?B)$)").match(typed);
    const auto steps = static_cast<int>(QString("KMG").indexOf(match.captured(2)) + 1);
    const double bytes = match.captured(3).toDouble() + std::ldexp(match.captured(1).toDouble(), 10 * steps);
    return bytes >= 1 && bytes < 0x1p62 ? std::optional(static_cast<std::int64_t>(bytes)) : std::nullopt;
}

std::string countText(std::int64_t count)
{
    const auto value = static_cast<double>(count);
    if (count < 1000)
        return std::to_string(count);
    if (count < 1'000'000)
        return fmt::format("{:.1f} k", value / 1e3);
    return count < 1'000'000'000 ? fmt::format("{:.2f} M", value / 1e6) : fmt::format("{:.2f} G", value / 1e9);
}

std::string timeText(double microseconds)
{
    if (microseconds < 999.5)
        return fmt::format("{:.0f} µs", microseconds);
    const bool inSeconds = microseconds >= 999'500;
    const double value = microseconds / (inSeconds ? 1e6 : 1e3);
    return fmt::format("{:.{}f} {}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0, inSeconds ? "s" : "ms");
}

std::string decibelText(double decibels)
{
    return fmt::format("{:.1f} dB", decibels);
}

std::string percentText(double percent)
{
    return fmt::format("{:.1f} %", percent);
}

std::string shareText(double share)
{
    if (share == 0)
        return "0 %";
    return share < 1e-4 ? "<0.01 %" : fmt::format("{:.2f} %", 100 * share);
}

} // namespace binpoint
