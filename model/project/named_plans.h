#pragma once

#include "model/project/request.h"

namespace binpoint {

/// Keeps the project's choices under the name, in place of any plan that has it. Refuses an empty name.
Project withPlanKept(Project project, const std::string& name);

/// These refuse a name that no kept plan has.
Project withPlanForgotten(Project project, const std::string& name);
const NamedPlan& keptPlan(const Project& project, const std::string& name);

/// With the same model and data, it has the integers that it had when the plan was kept. It asks for the
/// material only if it must calibrate again, which is slow.
Project withPlanApplied(Project project, const NamedPlan& plan, const std::function<Material()>& material,
                        const Progress& progress = {});

} // namespace binpoint
