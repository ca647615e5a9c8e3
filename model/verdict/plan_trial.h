#pragma once

#include "model/project/named_plans.h"
#include "model/verdict/verdict.h"

namespace binpoint {

/// A kept plan, tried on some samples so that it can stand beside others.
struct PlanTrial {
    std::string name;
    Project project; ///< with the plan applied
    Outcome outcome;

    /// Its plan and its figures for the layer of that very name, if it has one.
    struct Layer {
        const NodePlan& plan;
        const LayerComparison& figures;
    };
    std::optional<Layer> layer(const std::string& layerName) const;
};

/// The samples are raw, since another calibration may preprocess them differently.
PlanTrial tryPlan(const Project& project, const NamedPlan& plan, const std::function<Material()>& material,
                  const Dataset& samples, const Progress& progress = {});

} // namespace binpoint
