#pragma once

#include "codegen/c/memory/arena.h"

namespace binpoint::c {

struct Fit {
    Schedule schedule;
    Arena arena;
};

/// The fastest schedule that meets the options' budget, or else the smallest. The first `reserved` bytes stay free.
Fit fitSchedule(const Program& program, const ExportOptions& options, int reserved, bool mayFuse = true);

/// Each schedule that some budget would choose, the fastest first.
std::vector<SchedulePoint> schedulePoints(const Program& program, const ExportOptions& options, int reserved);

} // namespace binpoint::c
