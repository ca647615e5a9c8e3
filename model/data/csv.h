#pragma once

#include "model/data/numpy.h"
#include "model/data/samples.h"

namespace binpoint {

/// A row is a sample, or one step of a sample. Where there are more columns than the input takes, the others may hold
/// labels, times and remarks.
Samples parseCsvSamples(std::string_view bytes, const WantedSamples& wanted);

/// One row per sample, with the arrays side by side. Several arrays get a header row, which tells them apart.
std::string csvBytes(const std::vector<NamedArray>& arrays);

/// The text as one cell, which no spreadsheet splits or runs as a formula.
std::string csvCell(std::string text);

} // namespace binpoint
