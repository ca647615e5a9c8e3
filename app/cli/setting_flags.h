#pragma once

#include "app/cli/loading.h"

namespace binpoint::cli {

/// The settings that the flags ask for. Tells the user of any that the project has saved and that go unused.
ExportSettings settingsFor(const SettingFlags& flags, const Loaded& loaded);

} // namespace binpoint::cli
