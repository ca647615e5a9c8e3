#pragma once

#include "model/analysis/evidence.h"
#include "model/charts/chart.h"

namespace binpoint {

/// Which values to draw.
struct ChartSubject {
    int output = 0;
    std::optional<int> element; ///< all of them if unset
};

/// What the task's user would look at. An output that the task does not measure is drawn against float.
std::vector<Chart> taskCharts(Task task, const Evidence& evidence, const ChartSubject& subject);

/// The samples as successive calls: the values, and their error.
std::vector<Chart> timeCharts(const Evidence& evidence, const ChartSubject& subject);

/// Whether the subject's element makes a difference to taskCharts.
bool chartsElements(Task task, const Evidence& evidence, int output);

} // namespace binpoint
