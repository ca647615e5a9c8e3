#pragma once

#include "model/base/output_guard.h"
#include "model/project/project.h"

/// Which files a project is made from, and so no output may replace.
namespace binpoint {

void keepData(OutputGuard& guard, const DataSource& data);

/// The model may be null.
void keepSources(OutputGuard& guard, const Project& project, const Model* model);

/// The file itself, or the pictures, recordings and logs below a folder.
std::vector<Path> filesOfData(const Path& path);

/// Whether it is sound, or a folder of sound or of logs.
bool holdsRecordings(const Path& path);

} // namespace binpoint
