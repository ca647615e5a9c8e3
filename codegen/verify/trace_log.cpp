#include "codegen/verify/trace_log.h"

#include <charconv>
#include <optional>

namespace binpoint::c {
namespace {

constexpr std::string_view marker = "bp:";
constexpr std::size_t longestLine = 112;
constexpr std::size_t checkDigits = 4;

bool parseHex(std::string_view digits, std::uint32_t& value)
{
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, value, 16);
    return error == std::errc() && stop == end;
}

/// Takes the text up to the next colon.
std::string_view takeField(std::string_view& text)
{
    const std::string_view field = text.substr(0, text.find(':'));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
}

/// The text starts at the marker, and may go on after the line.
std::optional<TraceLine> parseLine(std::string_view text)
{
    TraceLine line;
    std::string_view rest = text.substr(marker.size());
    for (std::uint32_t* field : {&line.planHash, &line.layer, &line.step, &line.firstElement})
        if (!parseHex(takeField(rest), *field))
            return std::nullopt;
    const std::string_view data = takeField(rest);
    for (std::size_t i = 0; i < data.size(); i += 2) {
        std::uint32_t byte = 0;
        if (!parseHex(data.substr(i, 2), byte))
            return std::nullopt;
        line.bytes += static_cast<char>(byte);
    }

    std::uint32_t check = 0;
    for (const char c : std::string_view(text.data(), data.data() + data.size()))
        check = check * 31 + static_cast<std::uint8_t>(c);
    std::uint32_t printed = 0;
    if (!parseHex(rest.substr(0, checkDigits), printed) || printed != (check & 0xffff))
        return std::nullopt;
    return line;
}

} // namespace

TraceLog readTraceLog(std::string_view text)
{
    TraceLog log;
    for (std::size_t at = text.find(marker); at != std::string_view::npos; at = text.find(marker, at + 1)) {
        const std::string_view candidate = text.substr(at, longestLine);
        std::string_view rest = candidate.substr(marker.size());
        std::uint32_t hash = 0;
        if (std::optional<TraceLine> line = parseLine(candidate))
            (line->firstElement == UINT32_MAX ? log.timings : log.lines).push_back(std::move(*line));
        else if (parseHex(takeField(rest), hash) && !rest.empty())
            ++log.damagedLines;
    }
    return log;
}

} // namespace binpoint::c
