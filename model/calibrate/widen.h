#pragma once

#include "model/quant/calibration.h"

namespace binpoint {

/// Widens the cheapest tensors and weights that make the plan good on the preprocessed samples. Then spends on the
/// error that is left what remains of about 5 % more time and RAM, or 1 KB. Adds a technique for each step.
void chooseWidenings(Calibration& calibration, const Dataset& samples, const Settings& settings,
                     const Progress& progress);

/// Only the first step, and only for a bad plan.
void widenIfBad(Calibration& calibration, const Dataset& samples, const Settings& settings, const Progress& progress);

} // namespace binpoint
