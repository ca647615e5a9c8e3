#pragma once

#include "model/project/project.h"

namespace binpoint {

/// What a project file holds. The formats go by layer name, since the graph is in the side file.
struct ProjectRecord {
    Project project;          ///< without its calibration and plan
    std::string sideFileHash; ///< empty before there is a calibration
    std::string planHash;
    int lowering = 1; ///< format 1 did not say
    std::map<std::string, NodePlan> layers;
};

/// Paths are written relative to the folder.
std::string projectJson(const ProjectRecord& record, const Path& folder);

/// Refuses text that is not a project, naming the key at fault, and a version that is newer than this one.
ProjectRecord parseProjectJson(std::string_view text, const Path& folder);

} // namespace binpoint
