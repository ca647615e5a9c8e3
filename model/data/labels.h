#pragma once

#include "model/data/csv_table.h"
#include "model/data/samples.h"

#include <optional>

namespace binpoint {

/// Class numbers, or one-hot rows. Nothing for any other array, such as the targets of a regression.
std::optional<Labels> labelsOf(const Array& array);

/// Names that are all whole numbers mean those classes. Others are numbered in sorted order, as Keras, PyTorch and
/// scikit-learn number them.
Labels labelsOf(const std::vector<std::string>& nameBySample);

/// Refuses, by line, a value that is no class.
Labels labelsOf(const Column& column, const CsvTable& table);

/// A label file: one row for each sample, or all labels in one row.
Labels labelsOf(const CsvTable& table, int sampleCount);

} // namespace binpoint
