#pragma once

#include "app/cli/loading.h"

namespace binpoint::cli {

/// The settings that the flags ask for. Tells the user of any that the project has saved and that go unused.
ExportSettings settingsFor(const SettingFlags& flags, const Loaded& loaded);

/// Tells the user if no schedule meets the budget for RAM. Returns false if a flag demanded it.
bool checkRam(const SettingFlags& flags, const Program& program, const ExportOptions& options);

} // namespace binpoint::cli
