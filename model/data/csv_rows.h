#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace binpoint {

struct CsvRow {
    int line = 0;                   ///< from 1
    std::vector<std::string> cells; ///< unquoted and trimmed, up to the last one that is not empty
};

struct CsvRows {
    char separator = ',';
    std::vector<CsvRow> rows; ///< without the empty ones
};

/// Splits text at whichever of tab, semicolon, bar, comma and spaces separates the cells of most lines.
CsvRows splitCsv(std::string_view bytes);

} // namespace binpoint
