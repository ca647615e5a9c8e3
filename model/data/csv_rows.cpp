#include "model/data/csv_rows.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/data/number_text.h"

#include <QString>

#include <algorithm>
#include <utility>

namespace binpoint {
namespace {

class Splitter {
public:
    Splitter(std::string_view text, char separator) : m_rest(text), m_separator(separator) {}

    /// Up to `limit` rows that are not empty.
    std::vector<CsvRow> rows(std::size_t limit)
    {
        std::vector<CsvRow> rows;
        while (!m_rest.empty() && rows.size() < limit)
            if (CsvRow row = nextRow(); !row.cells.empty())
                rows.push_back(std::move(row));
        return rows;
    }

private:
    CsvRow nextRow()
    {
        CsvRow row{m_line++};
        do
            row.cells.push_back(nextCell());
        while (skip(m_separator));
        skip('\r');
        skip('\n');
        while (!row.cells.empty() && row.cells.back().empty())
            row.cells.pop_back();
        return row;
    }

    std::string nextCell()
    {
        while (skip(' ')) {
        }
        std::string cell = skip('"') ? quotedPart() : std::string();
        const char ends[] = {m_separator, '\r', '\n'};
        cell += take(m_rest.find_first_of(ends, 0, std::size(ends)));
        return QString::fromStdString(cell).trimmed().normalized(QString::NormalizationForm_C).toStdString();
    }

    /// A quote that is never closed is an ordinary character.
    std::string quotedPart()
    {
        if (m_rest.find('"') == std::string_view::npos)
            return "\"";
        std::string part(take(m_rest.find('"')));
        while (skip('"') && skip('"'))
            part.append("\"").append(take(m_rest.find('"')));
        m_line += static_cast<int>(std::ranges::count(part, '\n'));
        return part;
    }

    std::string_view take(std::size_t count)
    {
        const std::string_view taken = m_rest.substr(0, count);
        m_rest.remove_prefix(taken.size());
        return taken;
    }

    bool skip(char character) { return m_rest.starts_with(character) && !take(1).empty(); }

    std::string_view m_rest;
    char m_separator;
    int m_line = 1;
};

/// Titles may hold any character, so the rows with numbers decide where there are any.
char findSeparator(std::string_view text)
{
    constexpr std::size_t rowsToTry = 200;
    const auto startsLikeNumber = [](const std::string& cell) { return cell.find_first_of("0123456789") <= 1; };
    char best = ',';
    std::pair<std::ptrdiff_t, std::ptrdiff_t> bestScore{0, 0};
    for (const char separator : {'\t', ';', '|', ',', ' '}) {
        std::pair<std::ptrdiff_t, std::ptrdiff_t> score{0, 0};
        const std::vector<CsvRow> rows = Splitter(text, separator).rows(rowsToTry);
        for (const CsvRow& row : rows) {
            const std::ptrdiff_t numbers =
                std::ranges::count_if(row.cells, [&](auto& cell) { return startsLikeNumber(cell) && isNumber(cell); });
            score.first += row.cells.size() > 1 && numbers > (separator == ' ' ? 1 : 0);
            score.second += row.cells.size() > 1 && separator != ' ';
        }
        if (score.first * 3 < std::ssize(rows)) // numbers inside an odd remark or two
            score.first = 0;
        if (score.first == 0 && score.second * 2 <= std::ssize(rows))
            continue;
        // Decimal commas split rows too, so a later separator has to do clearly better than an earlier one.
        if (score.first > 2 * bestScore.first || (bestScore.first == 0 && score.second > bestScore.second)) {
            best = separator;
            bestScore = score;
        }
    }
    return best;
}

} // namespace

CsvRows splitCsv(std::string_view bytes)
{
    const std::string text = decodedText(bytes);
    refuseMergeConflict(text);
    if (text.find('\0') != std::string::npos)
        refuse("this is not text in UTF-8; save it as \"CSV UTF-8\"");
    const char separator = findSeparator(text);
    return {separator, Splitter(text, separator).rows(text.size())};
}

} // namespace binpoint
