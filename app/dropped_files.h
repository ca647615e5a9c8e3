#pragma once

#include "widgets/state/revision.h"

namespace binpoint::ui {

/// Anything else is taken for a model or a project, whose readers say what is wrong with it.
bool isDataPath(const Path& path);

/// What dropped data files mean. The first set calibrates and the next one tests, unless their names say otherwise.
DataChoice withDroppedData(const Revision& revision, std::vector<Path> paths);

/// Whether these are the first recordings, which need a front end or a hop before they are samples.
bool raisesQuestions(const Revision& revision, const std::vector<Path>& paths);

} // namespace binpoint::ui
