#pragma once

#include "model/data/csv_table.h"
#include "model/data/samples.h"

namespace binpoint {

/// It has classes if the array holds class numbers or one-hot rows.
Labels labelsOf(Array array);

/// Names that are all whole numbers mean those classes. Others are numbered in sorted order, as Keras, PyTorch and
/// scikit-learn number them.
Labels labelsOf(const std::vector<std::string>& nameBySample);

/// Refuses, by line, a value that is no class, unless the model's target is one number.
Labels labelsOf(const Column& column, const CsvTable& table, int targetSize);

/// A label file: one row for each sample, or all labels in one row.
Labels labelsOf(const CsvTable& table, int sampleCount, int targetSize);

} // namespace binpoint
