#include "model/verdict/plan_trial.h"

namespace binpoint {

std::optional<PlanTrial::Layer> PlanTrial::layer(const std::string& layerName) const
{
    const std::vector<Node>& nodes = project.calibration->graph->nodes;
    const auto id = std::ranges::find(nodes, layerName, &Node::name) - nodes.begin();
    if (id == std::ssize(nodes))
        return std::nullopt;
    return Layer{project.plan.nodes[id], outcome.comparison.layers[id]};
}

PlanTrial tryPlan(const Project& project, const NamedPlan& plan, const std::function<Material()>& material,
                  const Dataset& samples, const Progress& progress)
{
    PlanTrial trial{plan.name, withPlanApplied(project, plan, material, progress.part(0, 0.7))};
    refuseIfErrors(fmt::format("the plan '{}' cannot be used", plan.name), trial.project.plan.problems);
    const auto inputs = std::make_shared<const Dataset>(
        preprocessed(samples, project.preprocessing, *trial.project.calibration->graph));
    trial.outcome = outcomeOf(trial.project, inputs, progress.part(0.7, 1));
    return trial;
}

} // namespace binpoint
