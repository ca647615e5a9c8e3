#include "model/data/labels.h"

#include "model/base/limits.h"
#include "model/data/number_text.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace binpoint {
namespace {

bool isClass(float value)
{
    return value >= 0 && value < limits::tensorElements && value == std::floor(value);
}

std::optional<Labels> fromOneHot(const Array& array)
{
    Labels labels;
    const std::ptrdiff_t width = array.shape[1];
    for (auto row = array.values.begin(); row != array.values.end(); row += width) {
        const auto hot = std::find(row, row + width, 1.0F);
        if (hot == row + width || std::count(row, row + width, 0.0F) != width - 1)
            return std::nullopt;
        labels.classes.push_back(static_cast<int>(hot - row));
    }
    return labels;
}

/// The table's cells, row by row; nothing if it holds text.
std::optional<Array> numbersOf(const CsvTable& table)
{
    if (std::ranges::any_of(table.columns, &Column::isText))
        return std::nullopt;
    Array array{{table.rowCount(), static_cast<int>(table.columns.size())}};
    for (int row = 0; row < table.rowCount(); ++row)
        for (const Column& column : table.columns)
            array.values.push_back(column.numbers[row]);
    return array;
}

} // namespace

std::optional<Labels> labelsOf(const Array& array)
{
    if (array.values.empty())
        return Labels{};
    if (array.shape.size() == 2 && array.shape[1] > 1)
        return fromOneHot(array);
    const bool onePerSample = array.shape.empty() || array.shape[0] == std::ssize(array.values);
    if (!onePerSample || !std::ranges::all_of(array.values, isClass))
        return std::nullopt;
    return Labels{{array.values.begin(), array.values.end()}};
}

Labels labelsOf(const std::vector<std::string>& nameBySample)
{
    const std::set<std::string> names(nameBySample.begin(), nameBySample.end());
    const auto number = [](const std::string& name) { return parseNumber(name, '.').value_or(-1); };
    Labels labels;
    if (!std::ranges::all_of(names, isClass, number))
        labels.names.assign(names.begin(), names.end());
    for (const std::string& name : nameBySample) {
        const auto place = std::ranges::lower_bound(labels.names, name) - labels.names.begin();
        labels.classes.push_back(labels.names.empty() ? static_cast<int>(number(name)) : static_cast<int>(place));
    }
    return labels;
}

Labels labelsOf(const Column& column, const CsvTable& table)
{
    for (int row = 0; row < table.rowCount(); ++row) {
        if (column.isText() && column.texts[row].empty())
            refuse("line {}: {} has no label; fill it in or remove the row", table.lines[row], column.title());
        if (!column.isText() && !isClass(column.numbers[row]))
            refuse("line {}: {} in {} is no class; labels are names, or whole numbers from 0", table.lines[row],
                   column.numbers[row], column.title());
    }
    return column.isText() ? labelsOf(column.texts) : Labels{{column.numbers.begin(), column.numbers.end()}};
}

Labels labelsOf(const CsvTable& table, int sampleCount)
{
    const std::vector<Column>& columns = table.columns;
    if (const auto named = std::ranges::find_if(columns, isLabelHeading, &Column::heading); named != columns.end())
        return labelsOf(*named, table);
    if (table.hasHeader && std::ranges::all_of(columns, &Column::isText))
        refuse("the column of labels is empty");
    if (table.rowCount() == 1 && std::ssize(columns) == sampleCount) {
        std::vector<std::string> names;
        for (const Column& column : columns)
            names.push_back(column.isText() ? column.texts[0] : fmt::format("{}", column.numbers[0]));
        return labelsOf(names);
    }
    if (const std::optional<Array> numbers = numbersOf(table))
        if (const std::optional<Labels> labels = labelsOf(*numbers))
            return *labels;
    if (columns.size() == 1 || (columns.size() == 2 && table.hasHeader && isCounterHeading(columns[0].heading)))
        return labelsOf(columns.back(), table);
    refuse("the file has {} columns, and it is not clear which holds the labels; head that one 'label'",
           columns.size());
}

} // namespace binpoint
