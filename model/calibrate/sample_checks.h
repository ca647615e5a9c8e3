#pragma once

#include "model/quant/calibration.h"

namespace binpoint {

/// What is wrong with the samples themselves, which no figure that is measured on them can show: too few, all alike,
/// or a stray value that sets a range.
Problems doubtsAbout(const Dataset& samples, const Calibration& calibration, const Settings& settings);

} // namespace binpoint
