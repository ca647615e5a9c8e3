#include "codegen/report/html.h"

#include <QString>
#include <fmt/format.h>

namespace binpoint::html {
namespace {

constexpr const char* styles = R"(
:root { color-scheme: light dark; --page: #fff; --text: #1c2330; --muted: #5f6b7c; --line: #d9dee6; }
@media (prefers-color-scheme: dark) { :root { --page: #1b1f26; --text: #e4e8ee; --muted: #9aa5b5; --line: #39414d; } }
body { font: 14px/1.5 system-ui, sans-serif; background: var(--page); color: var(--text); max-width: 64rem;
       margin: 2rem auto; padding: 0 1rem; }
h1 { margin-bottom: 0; overflow-wrap: anywhere; }
h2 { margin-top: 2.2rem; font-size: 1.2rem; }
p, th, dt { color: var(--muted); }
dl { display: flex; flex-wrap: wrap; gap: 1rem 2.5rem; }
dd { margin: 0; font-size: 1.4rem; font-weight: 600; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: .25rem .6rem; border-bottom: 1px solid var(--line); white-space: nowrap; }
td:first-child { white-space: normal; overflow-wrap: anywhere; }
.number { text-align: right; }
svg { display: block; max-width: 100%; height: auto; margin: auto; font-size: 11px; fill: var(--text); }
svg .muted { fill: var(--muted); }
svg .arrow { fill: none; stroke: var(--muted); }
)";

} // namespace

std::string escaped(const std::string& text)
{
    return QString::fromStdString(text).toHtmlEscaped().toStdString();
}

std::string table(const std::vector<std::vector<std::string>>& rows, std::size_t firstNumber)
{
    std::string text = "<table>\n";
    for (const auto& row : rows) {
        text += "<tr>";
        for (std::size_t column = 0; column < row.size(); ++column)
            text += fmt::format("<{0}{1}>{2}</{0}>", &row == &rows.front() ? "th" : "td",
                                column >= firstNumber ? " class=\"number\"" : "", escaped(row[column]));
        text += "</tr>\n";
    }
    return text + "</table>\n";
}

std::string list(const std::vector<std::string>& items)
{
    std::string text = "<ul>\n";
    for (const std::string& item : items)
        text += fmt::format("<li>{}</li>\n", escaped(item));
    return text + "</ul>\n";
}

std::string page(const std::string& title, const std::string& body)
{
    return fmt::format("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
                       "<meta name=\"viewport\" content=\"width=device-width\"/>\n<title>{0}</title>\n"
                       "<style>{1}</style>\n</head>\n<body>\n<h1>{0}</h1>\n{2}</body>\n</html>\n",
                       escaped(title), styles, body);
}

} // namespace binpoint::html
