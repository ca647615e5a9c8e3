#pragma once

#include <cstdint>
#include <optional>
#include <string>

/// Figures as people read them.
namespace binpoint {

/// "640 B", "38.2 KB", "1.25 MB", in steps of 1024.
std::string bytesText(std::int64_t bytes);

/// A size above 0 as people type it: "65536", "0x10000", "64k", "64 KiB", "1.5MB", in steps of 1024.
std::optional<std::int64_t> parseBytes(const std::string& text);

/// "950", "12.5 k", "2.66 M"
std::string countText(std::int64_t count);

/// "35 µs", "4.05 ms", "145 ms", "1.04 s"
std::string timeText(double microseconds);

/// "31.8 dB"
std::string decibelText(double decibels);

/// "99.5 %"
std::string percentText(double percent);

/// A share between 0 and 1 that may be tiny: "0 %", "<0.01 %", "4.20 %"
std::string shareText(double share);

} // namespace binpoint
