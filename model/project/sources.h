#pragma once

#include "model/base/output_guard.h"
#include "model/project/project.h"

/// Which files a project is made from, and so no output may replace.
namespace binpoint {

void keepData(OutputGuard& guard, const DataSource& data);

/// The model may be null.
void keepSources(OutputGuard& guard, const Project& project, const Model* model);

} // namespace binpoint
