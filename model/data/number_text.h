#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Numbers as spreadsheets write them in any country.
namespace binpoint {

/// The number that the text spells with this decimal mark, '.' or ','. The other mark may group thousands.
std::optional<float> parseNumber(std::string_view text, char decimalMark);

/// "1.5, -2, true". Nothing unless there is at least one, and all are finite.
std::optional<std::vector<float>> parseNumberList(std::string_view text);

/// Text that reads back as the same float. A fixed-point value is written in full, so it is exact as a double too.
std::string exactText(float value);

/// Whether the text is a number with either decimal mark.
bool isNumber(std::string_view text);

} // namespace binpoint
