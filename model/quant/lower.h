#pragma once

#include "model/program/program.h"
#include "model/quant/plan.h"

namespace binpoint {

/// Turns a plan into integers, shifts and tables. Refuses a plan whose accumulators cannot hold their bias.
Program lower(const Calibration& calibration, const Plan& plan, const Settings& settings,
              const Preprocessing& preprocessing = {});

} // namespace binpoint
