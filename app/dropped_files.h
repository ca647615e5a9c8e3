#pragma once

#include "widgets/state/revision.h"

namespace binpoint::ui {

/// Anything else is taken for a model or a project, whose readers say what is wrong with it.
bool isDataPath(const Path& path);

/// What dropped data files mean. The first set calibrates and the next one tests, unless their names say otherwise.
DataChoice withDroppedData(const Revision& revision, std::vector<Path> paths);

} // namespace binpoint::ui
