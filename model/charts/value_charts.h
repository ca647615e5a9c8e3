#pragma once

#include "model/charts/task_charts.h"

namespace binpoint {

/// Predicted against true, and the residuals. Without targets, float stands in for the truth.
std::vector<Chart> valueCharts(const Evidence& evidence, const ChartSubject& subject);

/// A point for each sample. Of very many, it keeps those at the extremes and an even share of the rest.
Chart sampleChart(const QString& name, const QString& unit, const QString& explanation,
                  const std::vector<double>& bySample);

} // namespace binpoint
