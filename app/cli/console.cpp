#include "app/cli/console.h"

#include <QJsonDocument>
#include <QJsonObject>

#include <array>
#include <atomic>
#include <iostream>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace binpoint::cli {
namespace {

constexpr std::string_view eraseLine = "\r\033[K";

bool showsProgress()
{
#ifdef _WIN32
    return _isatty(_fileno(stderr)) != 0;
#else
    return isatty(STDERR_FILENO) != 0;
#endif
}

void write(std::ostream& stream, std::string text)
{
    std::ranges::replace_if(
        text, [](unsigned char letter) { return letter != '\n' && (letter < ' ' || letter == 0x7F); }, '?');
    if (showsProgress())
        std::cerr << eraseLine;
    stream << text << '\n';
}

std::size_t widthOf(const std::string& text)
{
    return QString::fromStdString(text).size();
}

} // namespace

void print(const std::string& line)
{
    write(std::cout, line);
}

void print(const QJsonObject& json)
{
    print(QJsonDocument(json).toJson().trimmed().toStdString());
}

void printTable(const std::vector<std::vector<std::string>>& rows, std::size_t textColumns)
{
    std::vector<std::size_t> widths(rows[0].size());
    for (const auto& row : rows)
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], widthOf(row[column]));
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string padding(widths[column] - widthOf(row[column]), ' ');
            line += (column < textColumns ? row[column] + padding : padding + row[column]) + "  ";
        }
        std::ranges::replace(line, '\n', '?');
        print(line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

void flushResults()
{
    if (!std::cout.flush())
        refuse("the results cannot be written to standard output");
}

void tell(const std::string& kind, const std::string& text)
{
    write(std::cerr, kind + ": " + text);
}

void tell(const Problems& problems)
{
    constexpr std::array kinds{"notice", "warning", "error"};
    for (const Problem& problem : problems)
        tell(kinds[static_cast<int>(problem.severity)], describe(problem));
}

Progress terminalProgress()
{
    if (!showsProgress())
        return {};
    return Progress([shown = std::make_shared<std::atomic<int>>(-1)](const std::string& stage, double done) {
        if (const int percent = static_cast<int>(100 * done); shown->exchange(percent) != percent)
            std::cerr << fmt::format("{}{} {} %", eraseLine, stage.empty() ? "Working" : stage, percent);
        return true;
    });
}

} // namespace binpoint::cli
