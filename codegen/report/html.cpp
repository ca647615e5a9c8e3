#include "codegen/report/html.h"

#include <QString>
#include <fmt/format.h>

namespace binpoint::html {
namespace {

constexpr const char* styles = R"(
:root { color-scheme: light dark; --page: #fff; --text: #1c2330; --muted: #5f6b7c; --line: #d9dee6; --wash: #f3f5f8;
        --float: #aab3c0; --fixed: #2f7ed8; --good: #00805d; --doubtful: #b06a00; --bad: #d5432b; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #1b1f26; --text: #e4e8ee; --muted: #9aa5b5; --line: #39414d; --wash: #242a33; --float: #667283;
          --fixed: #62a6f2; --good: #3cc49b; --doubtful: #e6a530; --bad: #f0705a; }
}
body { font: 14px/1.5 system-ui, sans-serif; background: var(--page); color: var(--text); max-width: 60rem;
       margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; overflow-wrap: anywhere; }
h2 { margin: 2.2rem 0 .6rem; font-size: 1.2rem; break-after: avoid; }
h3 { margin: 0; font-size: 1em; overflow-wrap: anywhere; }
p, th, dt, figcaption { color: var(--muted); }
.good { color: var(--good); } .doubtful { color: var(--doubtful); } .bad { color: var(--bad); }
.verdict { border-left: 6px solid; background: var(--wash); padding: .8rem 1.2rem; }
.verdict h2 { margin: 0; font-size: 1.5rem; }
.verdict p, .verdict ul { margin: .3rem 0 0; color: var(--text); }
li { overflow-wrap: anywhere; }
dl { display: flex; flex-wrap: wrap; gap: .6rem 2.2rem; }
dd { margin: 0; font-size: 1.25rem; font-weight: 600; }
table { border-collapse: collapse; width: 100%; margin: .8rem 0; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: .2rem .5rem; border-bottom: 1px solid var(--line); white-space: nowrap; }
td:first-child, .settings td { white-space: normal; overflow-wrap: anywhere; }
.settings td:first-child, .hashes td:first-child { white-space: nowrap; width: 9em; }
.layers { font-size: .85em; }
.number { text-align: right; }
pre, .hashes td:last-child { font: .85em/1.5 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
pre { background: var(--wash); padding: .7rem 1rem; }
.figures { display: grid; grid-template-columns: 1fr 1fr; gap: 1rem 1.5rem; }
figure { margin: 0; min-width: 0; }
figcaption { font-size: .85em; }
svg { display: block; max-width: 100%; height: auto; margin: auto; font-size: 11px; fill: var(--text); }
svg .muted { fill: var(--muted); }
svg .arrow { fill: none; stroke: var(--muted); }
svg .grid { stroke: var(--line); stroke-width: .6; }
svg .line { fill: none; stroke: currentColor; stroke-linecap: round; stroke-linejoin: round; }
svg .area { fill: currentColor; fill-opacity: .75; }
svg .float { color: var(--float); } svg .fixed { color: var(--fixed); } svg .truth { color: var(--good); }
svg .other-fixed { color: var(--doubtful); } svg .guide { color: var(--muted); }
svg .other-float { color: var(--doubtful); opacity: .35; }
@page { margin: 14mm; }
@media print {
  body { font-size: 9.5pt; max-width: none; margin: 0; padding: 0; print-color-adjust: exact; }
  tr, figure, pre, svg, .verdict { break-inside: avoid; }
  dl { gap: .4rem 1.4rem; }
  dd { font-size: 12pt; }
  .layers { font-size: 7pt; }
  .layers th, .layers td { padding: .1rem .25rem; }
  h2 + p { break-after: avoid; }
  svg { max-height: 240mm; }
}
)";

} // namespace

std::string escaped(const std::string& text)
{
    return QString::fromStdString(text).toHtmlEscaped().toStdString();
}

std::string paragraph(const std::string& text)
{
    return fmt::format("<p>{}</p>\n", escaped(text));
}

std::string code(const std::string& text)
{
    return fmt::format("<pre>{}</pre>\n", escaped(text));
}

std::string table(const Rows& rows, std::size_t firstNumber, const char* styleClass)
{
    std::string text = fmt::format("<table class=\"{}\">\n", styleClass);
    for (const auto& row : rows) {
        const bool isHeading = &row == &rows.front();
        std::string cells;
        for (std::size_t column = 0; column < row.size(); ++column)
            cells += fmt::format("<{0}{1}>{2}</{0}>", isHeading ? "th" : "td",
                                 column >= firstNumber ? " class=\"number\"" : "", escaped(row[column]));
        // A printer repeats a thead on each page.
        text += isHeading ? "<thead><tr>" + cells + "</tr></thead>\n" : "<tr>" + cells + "</tr>\n";
    }
    return text + "</table>\n";
}

std::string section(const std::string& title, const std::string& content)
{
    return fmt::format("<h2>{}</h2>\n{}", escaped(title), content);
}

std::string figure(const std::string& title, const std::string& content, const std::string& caption)
{
    return fmt::format("<figure><h3>{}</h3>\n{}<figcaption>{}</figcaption></figure>\n", escaped(title), content,
                       escaped(caption));
}

std::string svg(const QRectF& view, const std::string& label, const std::string& content)
{
    return fmt::format(R"(<svg role="img" aria-label="{0}" width="{3:.0f}" viewBox="{1:.0f} {2:.0f} {3:.0f} {4:.0f}">)"
                       "\n{5}</svg>\n",
                       escaped(label), view.x(), view.y(), view.width(), view.height(), content);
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
