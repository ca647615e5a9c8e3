#include "model/data/class_names.h"

#include "model/base/context.h"
#include "model/base/limits.h"
#include "model/base/text.h"
#include "model/graph/outputs.h"

#include <QRegularExpression>
#include <QStringList>

namespace binpoint {
namespace {

/// "0 cat", "1: dog": each name at the place that its number gives. Nothing unless the numbers count up from 0 or 1.
std::optional<QStringList> namesByNumber(const QStringList& lines)
{
    static const QRegularExpression numbered(R"(^(\d+)(?:\s*[:,;]\s*|\.?\s+)(.+)$)");
    std::map<qsizetype, QString> byNumber;
    for (const QString& line : lines)
        if (const QRegularExpressionMatch match = numbered.match(line); match.hasMatch())
            byNumber[match.captured(1).toInt()] = match.captured(2);
    if (std::ssize(byNumber) != lines.size() || byNumber.empty() || byNumber.begin()->first > 1 ||
        byNumber.rbegin()->first - byNumber.begin()->first != lines.size() - 1)
        return std::nullopt;
    QStringList names;
    for (const auto& [number, name] : byNumber)
        names << name;
    return names;
}

} // namespace

std::vector<std::string> parseClassNames(std::string_view bytes)
{
    static const QRegularExpression lineBreak(R"(\s*[\r\n]\s*)");
    static const QRegularExpression quoted("^\"(.+)\"$");
    const std::string text = decodedText(bytes);
    refuseMergeConflict(text);
    QStringList lines = QString::fromStdString(text).trimmed().split(lineBreak, Qt::SkipEmptyParts);
    if (lines.size() == 1)
        lines = lines.front().split(',', Qt::SkipEmptyParts);
    std::vector<std::string> names;
    for (const QString& name : namesByNumber(lines).value_or(lines))
        names.push_back(name.trimmed().replace(quoted, "\\1").toStdString());
    return names;
}

std::vector<std::string> readClassNames(const Path& path, const Graph& graph)
{
    const std::string bytes = readFile(path, limits::jsonBytes);
    return concerning(pathToText(path), [&] {
        std::vector<std::string> names = parseClassNames(bytes);
        if (std::ssize(names) != namedClassCount(graph))
            refuse("it has {} class name(s), but the model's first output tells {} classes apart; give one name on "
                   "each line, in the output's order",
                   names.size(), namedClassCount(graph));
        return names;
    });
}

} // namespace binpoint
