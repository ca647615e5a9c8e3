#include "model/data/csv_table.h"

#include "model/base/error.h"
#include "model/data/csv_rows.h"
#include "model/data/number_text.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

namespace binpoint {
namespace {

using Rows = std::span<const CsvRow>;

const std::string& cellAt(const CsvRow& row, std::size_t column)
{
    static const std::string none;
    return column < row.cells.size() ? row.cells[column] : none;
}

bool hasNumber(const CsvRow& row)
{
    return std::ranges::any_of(row.cells, isNumber);
}

bool isComment(const CsvRow& row)
{
    return row.cells[0] == "#" || row.cells[0].starts_with("# ");
}

/// What the rows of the body look like, judged by the last rows, since titles come first.
class Pattern {
public:
    explicit Pattern(Rows rows)
    {
        constexpr std::size_t rowsToJudge = 200;
        rows = rows.last(std::min(rows.size(), rowsToJudge));
        std::vector<const CsvRow*> typical;
        for (const CsvRow& row : rows)
            if (hasNumber(row) && !isComment(row))
                typical.push_back(&row);
        if (typical.empty())
            for (const CsvRow& row : rows)
                typical.push_back(&row);

        std::map<std::size_t, std::size_t> cellsByWidth;
        for (const CsvRow* row : typical)
            cellsByWidth[row->cells.size()] += row->cells.size();
        const std::size_t width = std::ranges::max_element(cellsByWidth, {}, [](auto& e) { return e.second; })->first;
        std::erase_if(typical, [&](const CsvRow* row) { return row->cells.size() != width; });
        for (std::size_t column = 0; column < width; ++column) {
            const auto count = std::ranges::count_if(typical, [&](auto* row) { return isNumber(row->cells[column]); });
            m_numeric.push_back(2 * count >= std::ssize(typical));
        }
    }

    std::size_t width() const { return m_numeric.size(); }
    bool isNumeric(std::size_t column) const { return column < width() && m_numeric[column]; }
    std::ptrdiff_t numericCount() const { return std::ranges::count(m_numeric, true); }

    /// How many of the numeric columns hold a number in this row.
    std::ptrdiff_t matches(const CsvRow& row) const
    {
        std::ptrdiff_t count = 0;
        for (std::size_t column = 0; column < std::min(width(), row.cells.size()); ++column)
            count += m_numeric[column] && isNumber(row.cells[column]);
        return count;
    }

private:
    std::vector<bool> m_numeric;
};

/// pandas heads the columns of a plain array 0, 1, 2 and so on. Such a row is data only among other whole numbers.
bool isCountingHeader(const CsvRow& row, const CsvRow& next)
{
    int count = 0;
    for (const std::string& cell : row.cells)
        if (isNumber(cell) && cell != std::to_string(count++))
            return false;
    const auto hasFraction = [](auto& cell) { return isNumber(cell) && cell.find_first_of(".,") != std::string::npos; };
    constexpr int beyondChance = 32;
    return count >= beyondChance ||
           (count > 1 && (row.cells[0].empty() || std::ranges::any_of(row.cells, isLabelHeading) ||
                          std::ranges::any_of(next.cells, hasFraction)));
}

struct Preamble {
    std::size_t length = 0;
    const CsvRow* header = nullptr;
};

/// In a table of text alone, only a known heading shows where the body starts.
Preamble findPreambleOfText(Rows rows)
{
    for (std::size_t i = 0; i < rows.size(); ++i)
        if (std::ranges::any_of(rows[i].cells, isLabelHeading))
            return {i + 1, &rows[i]};
    return {};
}

Preamble findPreamble(Rows rows, const Pattern& pattern)
{
    if (pattern.numericCount() == 0)
        return findPreambleOfText(rows);
    Preamble preamble;
    bool damagedRowSeen = false;
    for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
        const CsvRow& row = rows[i];
        const std::ptrdiff_t matches = pattern.matches(row);
        const bool counts = !preamble.header && isCountingHeader(row, rows[i + 1]);
        if (matches == pattern.numericCount() && !counts && !isComment(row))
            break;
        if (row.cells.size() >= pattern.width() && (matches == 0 || counts)) {
            const bool givesUnits = preamble.header == &row - 1 && pattern.width() > 1 &&
                                    !isComment(*preamble.header) && row.line == preamble.header->line + 1;
            preamble = {i + 1, givesUnits && std::ranges::none_of(row.cells, isLabelHeading) ? preamble.header : &row};
            damagedRowSeen = false;
            continue;
        }
        // A row that is mostly numbers is data with a fault, which has to be reported rather than skipped.
        const bool hasText =
            std::ranges::any_of(row.cells, [](auto& cell) { return !cell.empty() && !isNumber(cell); });
        damagedRowSeen |= !isComment(row) && (!hasText || 2 * matches >= pattern.numericCount());
        if (!damagedRowSeen)
            preamble.length = i + 1;
    }
    return preamble;
}

/// One mark holds for a whole file. A number such as 1,234 fits both, so the others have to decide.
char findDecimalMark(Rows body, const Pattern& pattern, char separator)
{
    std::string ambiguous;
    for (const CsvRow& row : body)
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            const std::string& cell = row.cells[column];
            if (!pattern.isNumeric(column) || cell.find_first_of(".,") == std::string::npos)
                continue;
            const bool fitsPoint = parseNumber(cell, '.').has_value();
            if (fitsPoint != parseNumber(cell, ',').has_value())
                return fitsPoint ? '.' : ',';
            if (fitsPoint && ambiguous.empty() && cell.find(',') != std::string::npos)
                ambiguous = fmt::format("line {}: '{}'", row.line, cell);
        }
    if (!ambiguous.empty() && separator != ';')
        refuse("{} may have a decimal comma or a thousands separator; save the numbers with a decimal point and "
               "without separators",
               ambiguous);
    return ambiguous.empty() ? '.' : ',';
}

float numberAt(const CsvRow& row, const Column& column, char decimalMark)
{
    const std::string& cell = cellAt(row, column.position - 1);
    if (cell.empty())
        refuse("line {}: {} has no value; fill it in or remove the row", row.line, column.title());
    const std::optional<float> number = parseNumber(cell, decimalMark);
    if (!number && isNumber(cell))
        refuse("line {}: '{}' in {} does not use the decimal mark '{}' as the numbers before it do", row.line, cell,
               column.title(), decimalMark);
    if (!number || !std::isfinite(*number))
        refuse("line {}: '{}' in {} is not a finite number; correct it or remove the row", row.line, cell,
               column.title());
    return *number;
}

/// Checked before any column is filled, so that one long row cannot blow up a table of short ones.
void checkWidth(const CsvRow& row, const Pattern& pattern, std::size_t width)
{
    if (row.cells.size() > width || 2 * row.cells.size() < pattern.width())
        refuse("line {} has {} cell(s), where the other rows have {}; correct it or remove the row", row.line,
               row.cells.size(), pattern.width());
}

bool matchesWord(const std::string& heading, const char* words)
{
    const QRegularExpression pattern(QString("^[# ]*(%1)$").arg(words), QRegularExpression::CaseInsensitiveOption);
    return pattern.match(QString::fromStdString(heading)).hasMatch();
}

} // namespace

std::string Column::title() const
{
    return heading.empty() ? fmt::format("column {}", position) : fmt::format("column {} ('{}')", position, heading);
}

bool isLabelHeading(const std::string& heading)
{
    return matchesWord(heading, "y|y[ _]true|(true[ _])?(labels?|class(es)?|category|target)([ _]?(id|index|name))?");
}

bool isCounterHeading(const std::string& heading)
{
    return matchesWord(heading, "|unnamed: 0|index|idx|id|n|no\\.?|row|sample|t|ms|millis|(time|date)(time|stamp)?"
                                "([ _(\\[].*)?");
}

CsvTable parseTable(std::string_view bytes)
{
    auto [separator, rows] = splitCsv(bytes);
    if (rows.empty())
        refuse("the file is empty");
    const Pattern pattern(rows);
    const Preamble preamble = findPreamble(rows, pattern);
    const CsvRow header = preamble.header ? *preamble.header : CsvRow{};
    rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(preamble.length));
    // A logger that restarts writes its header again.
    std::erase_if(rows, [&](auto& row) { return isComment(row) || (row.cells == header.cells && !hasNumber(row)); });
    if (rows.empty())
        refuse("the file has headings but no values");

    if (pattern.numericCount() > 0 && matchesWord(rows.back().cells[0], "(grand )?(totals?|sum|mean|average):?"))
        refuse("line {} sums up the rows above it; remove it", rows.back().line);

    CsvTable table{.hasHeader = !header.cells.empty()};
    for (const CsvRow& row : rows) {
        checkWidth(row, pattern, std::max(pattern.width(), header.cells.size()));
        table.lines.push_back(row.line);
    }
    const char decimalMark = findDecimalMark(rows, pattern, separator);
    for (std::size_t index = 0; index < pattern.width(); ++index)
        if (std::ranges::any_of(rows, [&](const CsvRow& row) { return !cellAt(row, index).empty(); }))
            table.columns.push_back({static_cast<int>(index) + 1, cellAt(header, index)});
    for (const CsvRow& row : rows)
        for (Column& column : table.columns) {
            if (pattern.isNumeric(column.position - 1))
                column.numbers.push_back(numberAt(row, column, decimalMark));
            else
                column.texts.push_back(cellAt(row, column.position - 1));
        }
    return table;
}

} // namespace binpoint
