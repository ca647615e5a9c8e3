#pragma once

#include "model/verdict/plan_trial.h"

#include <QJsonArray>

/// What `compare --against` adds.
namespace binpoint::cli {

void showRivals(const PlanTrial& current, const std::vector<PlanTrial>& rivals);
QJsonArray rivalsJson(const std::vector<PlanTrial>& rivals);

} // namespace binpoint::cli
