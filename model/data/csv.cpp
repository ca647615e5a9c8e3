#include "model/data/csv.h"

#include "model/data/labels.h"
#include "model/data/logs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace binpoint {
namespace {

/// Sorts a table's columns into values, labels and the rest.
class ColumnChoice {
public:
    ColumnChoice(const CsvTable& table, const WantedSamples& wanted) : m_table(table), m_wanted(wanted)
    {
        for (const Column& column : table.columns)
            (column.isText() ? m_texts : m_values).push_back(&column);
        if (m_values.empty())
            refuse("the file holds no numbers; is it a CSV file?");
        takeNamedLabels();
        dropCounters();
        takeUnnamedLabels();
    }

    Samples samples() const
    {
        if (!fits(m_values.size()) && isLongLog())
            return asLog();
        if (!fits(m_values.size()))
            refuseShape();
        Samples samples{.notices = m_notices};
        for (const Column* column : m_texts)
            samples.notices.push_back(fmt::format("{} holds text and is left out", column->title()));
        for (int row = 0; row < m_table.rowCount(); ++row)
            for (const Column* column : m_values)
                samples.values.push_back(column->numbers[row]);
        if (m_table.hasHeader)
            std::ranges::transform(m_values, std::back_inserter(samples.columns), &Column::heading);
        if (m_labels)
            samples.labels = labelsBySample();
        return samples;
    }

private:
    /// How many rows of this width make a sample: they have to span its last axes. 0 if they cannot.
    int rowsPerSample(std::size_t width) const
    {
        std::size_t trailing = 1;
        for (auto length = m_wanted.shape.rbegin(); length != m_wanted.shape.rend() && trailing < width; ++length)
            trailing *= *length;
        return trailing == width ? m_wanted.size() / static_cast<int>(width) : 0;
    }

    bool fits(std::size_t width) const
    {
        const int rows = rowsPerSample(width);
        return rows > 0 && m_table.rowCount() % rows == 0;
    }

    /// Named channels whose rows end inside a window, lie the other way round, or fill a flat input.
    bool isLongLog() const
    {
        const Shape shape = withoutOnes(m_wanted.shape);
        const auto width = static_cast<int>(std::ssize(m_values) -
                                            std::ranges::count_if(m_values, isCounterHeading, &Column::heading));
        if (!m_table.hasHeader || width < 1 || m_wanted.size() % width != 0 ||
            m_table.rowCount() < m_wanted.size() / width)
            return false;
        return shape.size() == 1
                   ? m_table.rowCount() % (m_wanted.size() / width) == 0 && m_table.rowCount() != m_wanted.size()
                   : shape.size() == 2 && std::ranges::count(shape, width) > 0;
    }

    Samples asLog() const
    {
        Samples samples = windowsOfLog(m_table, m_wanted);
        const std::size_t rows = m_wanted.size() / samples.columns.size();
        samples.notices.push_back(fmt::format("it is cut into windows of {} rows, and {} row(s) are left over", rows,
                                              m_table.rowCount() % rows));
        return samples;
    }

    void takeLabels(const Column* column)
    {
        m_labels = column;
        std::erase(m_values, column);
        std::erase(m_texts, column);
    }

    void takeNamedLabels()
    {
        if (!m_table.hasHeader)
            return;
        const bool hasAxisZ =
            std::ranges::any_of(m_values, [](auto* c) { return c->heading == "z" || c->heading == "Z"; });
        const Column* named = nullptr;
        for (const Column& column : m_table.columns) {
            // "y" heads an accelerometer's second axis as often as it heads labels.
            const bool mayBeAxis = column.heading.size() == 1 && !column.isText();
            if (isLabelHeading(column.heading) && !(mayBeAxis && (named || hasAxisZ || fits(m_values.size()))))
                named = &column;
        }
        if (named)
            takeLabels(named);
    }

    void dropCounters()
    {
        while (m_table.hasHeader && m_values.size() > 1 && !fits(m_values.size())) {
            const auto counter = std::ranges::find_if(m_values, isCounterHeading, &Column::heading);
            if (counter == m_values.end())
                return;
            m_notices.push_back(fmt::format("{} counts or times the rows and is left out", (*counter)->title()));
            m_values.erase(counter);
        }
    }

    /// How many classes the column would name; 0 if it cannot hold this model's classes.
    std::size_t classesIn(const Column& column) const
    {
        const auto isClass = [&](float x) { return x >= 0 && x < m_wanted.classCount && x == std::floor(x); };
        if (!std::ranges::all_of(column.numbers, isClass) || std::ranges::count(column.texts, "") > 0)
            return 0;
        const std::size_t count = std::set(column.numbers.begin(), column.numbers.end()).size() +
                                  std::set(column.texts.begin(), column.texts.end()).size();
        return count <= static_cast<std::size_t>(m_wanted.classCount) ? count : 0;
    }

    void takeUnnamedLabels()
    {
        if (m_labels)
            return;
        std::vector<const Column*> candidates;
        if (m_wanted.size() > 1 && std::ssize(m_values) == m_wanted.size() + 1)
            candidates = {m_values.front(), m_values.back()};
        else
            std::ranges::copy_if(m_texts, std::back_inserter(candidates), [&](const Column* column) {
                // Names are numbered in sorted order, which is only right when every class occurs.
                return classesIn(*column) == static_cast<std::size_t>(m_wanted.classCount);
            });
        std::erase_if(candidates, [&](const Column* column) { return classesIn(*column) == 0; });
        // The corner pixel of a picture is often the same throughout, which labels are not.
        if (candidates.size() > 1)
            std::erase_if(candidates, [&](const Column* column) { return classesIn(*column) == 1; });
        if (candidates.size() != 1)
            return;
        takeLabels(candidates[0]);
        m_notices.push_back(fmt::format("{} is taken as the labels", m_labels->title()));
    }

    [[noreturn]] void refuseShape() const
    {
        const int width = static_cast<int>(m_values.size());
        std::string advice = fmt::format("give each row {} numbers", m_wanted.size());
        if (const int rows = rowsPerSample(width))
            advice = fmt::format("a sample is {} such rows, so {} are left over", rows, m_table.rowCount() % rows);
        else if (width == m_wanted.size() + 1)
            advice = "if one column holds the labels, head it 'label'; if it counts the rows, head it 'index'";
        else if (m_table.rowCount() == m_wanted.size() || (m_wanted.shape.size() == 2 && m_wanted.shape[0] == width))
            advice = "it fits after a transpose, which swaps rows and columns";
        refuse("the file has {} row(s) of {} number(s), but input '{}' takes samples of {}; {}", m_table.rowCount(),
               width, m_wanted.input, describe(m_wanted.shape), advice);
    }

    Labels labelsBySample() const
    {
        const Labels byRow = labelsOf(*m_labels, m_table, m_wanted.targetSize);
        const int rows = rowsPerSample(m_values.size());
        Labels labels{.names = byRow.names};
        const auto firstOfEach = [&](const auto& values, auto& bySample) {
            for (int row = 0; row < std::ssize(values); ++row) {
                if (row % rows == 0)
                    bySample.push_back(values[row]);
                if (values[row] != bySample.back())
                    refuse("line {}: the label changes inside a sample of {} rows", m_table.lines[row], rows);
            }
        };
        firstOfEach(byRow.classes, labels.classes);
        firstOfEach(byRow.numbers, labels.numbers);
        return labels;
    }

    const CsvTable& m_table;
    const WantedSamples& m_wanted;
    std::vector<const Column*> m_values;
    std::vector<const Column*> m_texts;
    const Column* m_labels = nullptr;
    std::vector<std::string> m_notices;
};

} // namespace

Samples parseCsvSamples(std::string_view bytes, const WantedSamples& wanted)
{
    const CsvTable table = parseTable(bytes);
    const bool isCut = wanted.reading != Reading{} || (table.hasHeader && wanted.usual != Reading{});
    return isCut ? windowsOfLog(table, wanted) : ColumnChoice(table, wanted).samples();
}

} // namespace binpoint
