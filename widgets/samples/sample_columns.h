#pragma once

#include "widgets/parts/table_model.h"
#include "widgets/state/results.h"

namespace binpoint::ui {

/// What the task's user wants to know of each of these samples.
std::vector<Column> sampleColumns(const std::shared_ptr<const Results>& results, std::vector<int> samples);

} // namespace binpoint::ui
