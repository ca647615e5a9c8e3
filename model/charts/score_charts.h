#pragma once

#include "model/analysis/decisions.h"
#include "model/charts/chart.h"

/// Charts of scores that a threshold turns into decisions.
namespace binpoint {

/// Misses and false alarms at each threshold.
Chart thresholdChart(const Scores& scores, const QString& scoreTitle);

/// How the scores of each kind of case are spread.
Chart distributionChart(const Scores& scores, const QString& scoreTitle, const QString& no, const QString& yes);

/// Marks the threshold that is in use.
Chart withThreshold(Chart chart, double threshold);

} // namespace binpoint
