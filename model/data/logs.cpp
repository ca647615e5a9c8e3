#include "model/data/logs.h"

#include "model/base/audience.h"
#include "model/base/limits.h"
#include "model/data/labels.h"

#include <QFileInfo>
#include <fmt/ranges.h>
#include <map>
#include <set>

namespace binpoint {
namespace {

/// Exactly, or else but for its case. Null if there is none.
const Column* columnHeaded(const CsvTable& table, const std::string& heading)
{
    for (const Qt::CaseSensitivity sensitivity : {Qt::CaseSensitive, Qt::CaseInsensitive}) {
        const QString wanted = QString::fromStdString(heading).trimmed().normalized(QString::NormalizationForm_C);
        const auto isIt = [&](const Column& column) {
            return QString::fromStdString(column.heading).compare(wanted, sensitivity) == 0;
        };
        if (const auto count = std::ranges::count_if(table.columns, isIt); count > 1)
            refuse("{} columns are headed '{}'", count, heading);
        if (const auto found = std::ranges::find_if(table.columns, isIt); found != table.columns.end())
            return &*found;
    }
    return nullptr;
}

std::vector<std::string> headingsOf(const std::vector<const Column*>& columns)
{
    std::vector<std::string> headings(columns.size());
    std::ranges::transform(columns, headings.begin(), &Column::heading);
    return headings;
}

std::vector<const Column*> numberColumns(const CsvTable& table, const std::vector<std::string>& headings)
{
    std::vector<const Column*> columns;
    for (const std::string& heading : headings) {
        columns.push_back(columnHeaded(table, heading));
        if (!columns.back()) {
            std::vector<std::string> all(table.columns.size());
            std::ranges::transform(table.columns, all.begin(), &Column::heading);
            refuse("it has no column '{}'; {}", heading,
                   table.hasHeader ? fmt::format("there are '{}'", fmt::join(all, "', '")) : "it has no header at all");
        }
        if (columns.back()->isText())
            refuse("{} holds text", columns.back()->title());
    }
    return columns;
}

class LogCutter {
public:
    explicit LogCutter(const WantedSamples& wanted) : m_wanted(wanted) {}

    void add(const CsvTable& table, const std::string& name, const std::string& ownClass)
    {
        const std::vector<const Column*> targets = numberColumns(table, targetHeadings(table));
        const std::vector<const Column*> values = valueColumns(table, targets);
        const bool timeIsLast = layoutFor(static_cast<int>(values.size()));
        const int rows = m_wanted.size() / static_cast<int>(values.size());
        const int hop = m_wanted.reading.hop.value_or(m_wanted.usual.hop.value_or(rows));
        if (table.rowCount() < rows) {
            m_short.push_back(name);
            m_rows = rows;
            return;
        }
        const int count = (table.rowCount() - rows) / hop + 1;
        requireRoomFor(std::ssize(m_samples.values) + std::int64_t{count} * m_wanted.size());
        const Column* labels = labelColumn(table, values, targets);
        for (int window = 0, first = 0; window < count; first = ++window * std::min(hop, table.rowCount())) {
            for (int i = 0; i < m_wanted.size(); ++i)
                m_samples.values.push_back(timeIsLast ? values[i / rows]->numbers[first + i % rows]
                                                      : values[i % values.size()]->numbers[first + i / values.size()]);
            for (const Column* target : targets)
                m_samples.labels.numbers.push_back(target->numbers[first + rows - 1]);
            if (labels || !ownClass.empty())
                m_classes.push_back(labels ? commonestLabel(*labels, table, first, rows) : ownClass);
        }
        m_samples.isSequence = ++m_logs == 1 && rows > 1 && count > 1;
    }

    Samples finish() &&
    {
        if (m_samples.values.empty())
            refuse("no log has the {} rows that input '{}' takes", m_rows, m_wanted.input);
        if (!m_short.empty())
            m_samples.notices.push_back(
                fmt::format("{} log(s) are shorter than a window of {} rows, and are skipped ({})", m_short.size(),
                            m_rows, fewNames(m_short)));
        if (m_samples.labels.numbers.empty() && m_classes.size() * m_wanted.size() == m_samples.values.size())
            m_samples.labels = labelsOf(m_classes);
        return std::move(m_samples);
    }

private:
    static bool hasAll(const CsvTable& table, const std::vector<std::string>& headings)
    {
        return std::ranges::all_of(headings, [&](const std::string& heading) { return columnHeaded(table, heading); });
    }

    std::vector<std::string> targetHeadings(const CsvTable& table) const
    {
        const std::vector<std::string>& given = m_wanted.reading.targetColumns;
        if (!given.empty() && m_wanted.targetSize > 0 && std::ssize(given) != m_wanted.targetSize)
            refuse("{} target column(s) are named, but the model's output has {} values", given.size(),
                   m_wanted.targetSize);
        return given.empty() && hasAll(table, m_wanted.usual.targetColumns) ? m_wanted.usual.targetColumns : given;
    }

    /// Later logs are read by the headings of the first.
    std::vector<const Column*> valueColumns(const CsvTable& table, const std::vector<const Column*>& targets)
    {
        const std::vector<std::string>& named = !m_wanted.reading.columns.empty() ? m_wanted.reading.columns
                                                : m_samples.columns.empty() && table.hasHeader ? m_wanted.usual.columns
                                                                                               : m_samples.columns;
        std::vector<const Column*> values = numberColumns(table, named);
        for (const Column& column : table.columns)
            if (named.empty() && !column.isText() && std::ranges::count(targets, &column) == 0 &&
                !isCounterHeading(column.heading) && !namesLabels(column))
                values.push_back(&column);
        if (values.empty())
            refuse("it holds no columns of numbers");
        if (named.empty() && table.hasHeader && values.size() + targets.size() < table.columns.size())
            m_samples.notices.push_back(
                fmt::format("the input takes the columns {}", fmt::join(headingsOf(values), ", ")));
        if (m_width != 0 && m_width != values.size())
            refuse("it has {} columns of numbers, and earlier logs have {}", values.size(), m_width);
        m_width = values.size();
        if (table.hasHeader)
            m_samples.columns = headingsOf(values);
        return values;
    }

    /// "y" heads an accelerometer's second axis.
    static bool namesLabels(const Column& column)
    {
        return isLabelHeading(column.heading) && (column.heading.size() > 1 || column.isText());
    }

    static const Column* labelColumn(const CsvTable& table, const std::vector<const Column*>& values,
                                     const std::vector<const Column*>& targets)
    {
        const auto found = std::ranges::find_if(table.columns, [&](const Column& column) {
            return namesLabels(column) && std::ranges::count(values, &column) == 0;
        });
        return found == table.columns.end() || !targets.empty() ? nullptr : &*found;
    }

    static std::string commonestLabel(const Column& labels, const CsvTable& table, int first, int rows)
    {
        std::map<std::string, int> counts;
        for (int row = first; row < first + rows; ++row) {
            if (labels.isText() && labels.texts[row].empty())
                refuse("line {}: {} has no label; fill it in or remove the row", table.lines[row], labels.title());
            ++counts[labels.isText() ? labels.texts[row] : fmt::to_string(labels.numbers[row])];
        }
        return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
    }

    /// Gives whether the input has each channel's rows together.
    bool layoutFor(int width) const
    {
        const Shape shape = withoutOnes(m_wanted.shape);
        const bool isFirst = shape.size() == 2 && shape[0] == width;
        const bool isLast =
            shape.size() >= 2 && (shape.back() == width || elementCount({shape.begin() + 1, shape.end()}) == width);
        if (!isFirst && !isLast && m_wanted.size() != width && (shape.size() > 1 || m_wanted.size() % width != 0))
            refuse("its {} column(s) of numbers do not fit input '{}', which takes {}; name the columns {}", width,
                   m_wanted.input, describe(m_wanted.shape), advice("with --columns", "under File > Data"));
        return isFirst && (!isLast || m_wanted.channelsFirst);
    }

    const WantedSamples& m_wanted;
    Samples m_samples;
    std::vector<std::string> m_classes; ///< by sample
    std::vector<std::string> m_short;
    std::size_t m_width = 0;
    int m_rows = 0;
    int m_logs = 0;
};

} // namespace

bool isLog(const Path& path)
{
    return QStringList{"csv", "tsv"}.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive);
}

Samples readLogs(const std::vector<Path>& paths, const WantedSamples& wanted)
{
    const std::vector<ListedFile> files = listFiles(paths, isLog);
    std::vector<std::string> notices;
    std::vector<std::string> classes = subfolderClasses(files, notices);
    // More names than the model has classes are only those of recordings.
    if (classes.empty() && notices.empty() && files.size() > 1 && std::ssize(files) <= wanted.classCount)
        for (const ListedFile& file : files)
            classes.push_back(pathToText(file.path.stem()));
    classes.resize(files.size());
    LogCutter cutter(wanted);
    for (std::size_t i = 0; i < files.size(); ++i) {
        const std::string bytes = readFile(files[i].path, limits::dataBytes);
        inFile(files[i], [&] { cutter.add(parseTable(bytes), files[i].name, classes[i]); });
    }
    Samples samples = std::move(cutter).finish();
    std::ranges::move(notices, std::back_inserter(samples.notices));
    return samples;
}

Samples windowsOfLog(const CsvTable& table, const WantedSamples& wanted)
{
    LogCutter cutter(wanted);
    cutter.add(table, {}, {});
    return std::move(cutter).finish();
}

} // namespace binpoint
