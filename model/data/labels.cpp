#include "model/data/labels.h"

#include "model/base/limits.h"
#include "model/data/number_text.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

namespace binpoint {
namespace {

bool isClass(float value)
{
    return value >= 0 && value < limits::tensorElements && value == std::floor(value);
}

/// None unless every row is one-hot.
std::vector<int> oneHotClasses(const Array& array)
{
    std::vector<int> classes;
    const std::ptrdiff_t width = array.shape[1];
    for (auto row = array.values.begin(); row != array.values.end(); row += width) {
        const auto hot = std::find(row, row + width, 1.0F);
        if (hot == row + width || std::count(row, row + width, 0.0F) != width - 1)
            return {};
        classes.push_back(static_cast<int>(hot - row));
    }
    return classes;
}

/// The columns' cells, row by row; nothing if they hold text.
std::optional<Array> numbersOf(std::span<const Column> columns, int rows)
{
    if (std::ranges::any_of(columns, &Column::isText))
        return std::nullopt;
    Array array{{rows, static_cast<int>(columns.size())}};
    for (int row = 0; row < rows; ++row)
        for (const Column& column : columns)
            array.values.push_back(column.numbers[row]);
    return array;
}

} // namespace

Labels labelsOf(Array array)
{
    Labels labels;
    const bool onePerSample = array.shape.empty() || array.shape[0] == std::ssize(array.values);
    if (array.shape.size() == 2 && array.shape[1] > 1)
        labels.classes = oneHotClasses(array);
    else if (onePerSample && std::ranges::all_of(array.values, isClass))
        labels.classes.assign(array.values.begin(), array.values.end());
    labels.numbers = std::move(array.values);
    return labels;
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

Labels labelsOf(const Column& column, const CsvTable& table, int targetSize)
{
    for (int row = 0; row < table.rowCount(); ++row) {
        if (column.isText() && column.texts[row].empty())
            refuse("line {}: {} has no label; fill it in or remove the row", table.lines[row], column.title());
        if (!column.isText() && targetSize != 1 && !isClass(column.numbers[row]))
            refuse("line {}: {} in {} is no class; labels are names, or whole numbers from 0", table.lines[row],
                   column.numbers[row], column.title());
    }
    return column.isText() ? labelsOf(column.texts) : labelsOf(Array{{table.rowCount()}, column.numbers});
}

Labels labelsOf(const CsvTable& table, int sampleCount, int targetSize)
{
    const std::vector<Column>& columns = table.columns;
    const bool counted = columns.size() > 1 && table.hasHeader && isCounterHeading(columns[0].heading);
    const std::span<const Column> values = std::span(columns).subspan(counted ? 1 : 0);
    const auto named = std::ranges::find_if(columns, isLabelHeading, &Column::heading);
    const bool mayBeAxis = named != columns.end() && named->heading.size() == 1; // a position's are x and y
    if (targetSize > 1 && std::ssize(values) == targetSize && table.rowCount() == sampleCount &&
        (named == columns.end() || mayBeAxis))
        if (const std::optional<Array> targets = numbersOf(values, table.rowCount()))
            return labelsOf(*targets);
    if (named != columns.end())
        return labelsOf(*named, table, targetSize);
    if (table.hasHeader && std::ranges::all_of(columns, &Column::isText))
        refuse("the column of labels is empty");
    if (table.rowCount() == 1 && std::ssize(columns) == sampleCount) {
        if (const std::optional<Array> targets = numbersOf(columns, 1); targets && targetSize == 1)
            return labelsOf(Array{{sampleCount}, targets->values});
        std::vector<std::string> names;
        for (const Column& column : columns)
            names.push_back(column.isText() ? column.texts[0] : fmt::format("{}", column.numbers[0]));
        return labelsOf(names);
    }
    if (const std::optional<Array> numbers = numbersOf(columns, table.rowCount()))
        if (Labels labels = labelsOf(*numbers); !labels.classes.empty())
            return labels;
    if (values.size() == 1)
        return labelsOf(columns.back(), table, targetSize);
    refuse("the file has {} columns, and it is not clear which holds the labels; head that one 'label'",
           columns.size());
}

} // namespace binpoint
