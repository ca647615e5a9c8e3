#pragma once

#include "app/cli/commands.h"

namespace binpoint::cli {

/// Prints the graph after each pass that changed it, a project's calibrated graph with its integers, and the schedule.
void dumpStages(const Subject& subject, const SettingFlags& exported);

} // namespace binpoint::cli
