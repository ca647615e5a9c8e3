#pragma once

#include "model/data/samples.h"

namespace binpoint {

/// A row is a sample, or one step of a sample. Where there are more columns than the input takes, the others may hold
/// labels, times and remarks.
Samples parseCsvSamples(std::string_view bytes, const WantedSamples& wanted);

} // namespace binpoint
