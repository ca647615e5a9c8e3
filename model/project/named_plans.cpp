#include "model/project/named_plans.h"

#include <fmt/ranges.h>

namespace binpoint {
namespace {

bool needsCalibration(const Project& project, const NamedPlan& plan)
{
    const CalibrationSetup& setup = project.calibratedUnder;
    if ((plan.measuredUnder.method == Method::Keep) != (setup.settings.method == Method::Keep))
        return true;
    // Only `auto` measures under the choices.
    return (plan.measuredUnder.method == Method::Auto || setup.settings.method == Method::Auto) &&
           (plan.measuredUnder != setup.settings || plan.measuredWith != setup.overrides);
}

} // namespace

Project withPlanKept(Project project, const std::string& name)
{
    if (name.empty())
        refuse("a plan needs a name");
    NamedPlan plan{name, project.choices, project.calibratedUnder.settings, project.calibratedUnder.overrides};
    if (const auto old = std::ranges::find(project.plans, name, &NamedPlan::name); old != project.plans.end())
        *old = std::move(plan);
    else
        project.plans.push_back(std::move(plan));
    return project;
}

Project withPlanForgotten(Project project, const std::string& name)
{
    project.plans.erase(project.plans.begin() + (&keptPlan(project, name) - project.plans.data()));
    return project;
}

const NamedPlan& keptPlan(const Project& project, const std::string& name)
{
    const auto found = std::ranges::find(project.plans, name, &NamedPlan::name);
    if (found != project.plans.end())
        return *found;
    std::vector<std::string> names;
    for (const NamedPlan& plan : project.plans)
        names.push_back("'" + plan.name + "'");
    refuse("the project keeps no plan named '{}'; it has {}", name,
           names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
}

Project withPlanApplied(Project project, const NamedPlan& plan, const std::function<Material()>& material,
                        const Progress& progress)
{
    if (needsCalibration(project, plan)) {
        const auto [model, samples] = material();
        project.choices = {plan.measuredUnder, plan.measuredWith};
        project = calibrated(std::move(project), *model, *samples, progress);
    }
    project.choices = plan.choices; // first, so that nothing in them counts as outdated
    return replanned(std::move(project), plan.choices);
}

} // namespace binpoint
