#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace binpoint {

/// A column holds either numbers or texts, one for each row.
struct Column {
    int position = 0;    ///< in the file, from 1
    std::string heading; ///< may be empty
    std::vector<float> numbers;
    std::vector<std::string> texts;

    bool isText() const { return !texts.empty(); }
    /// "column 3 ('speed')"
    std::string title() const;
};

/// The body of a CSV file, without its titles, comments, empty rows and empty columns.
struct CsvTable {
    std::vector<int> lines; ///< each row's line in the file
    std::vector<Column> columns;
    bool hasHeader = false;

    int rowCount() const { return static_cast<int>(lines.size()); }
};

/// Refuses, by line, a row that lacks a number where the others have one, and numbers that can be read in two ways.
CsvTable parseTable(std::string_view bytes);

/// Whether people give this heading to a column of classes.
bool isLabelHeading(const std::string& heading);

/// Whether people give this heading to a column that only counts or times the rows.
bool isCounterHeading(const std::string& heading);

} // namespace binpoint
