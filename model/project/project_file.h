#pragma once

#include "model/project/project.h"

namespace binpoint {

/// By its ending, ".binpoint".
bool isProjectFile(const Path& path);

/// The file beside a project that holds its calibration.
Path sideFilePath(const Path& project);

/// Writes the project and, once it is calibrated, its side file.
void saveProject(const Project& project, const Path& path);

struct OpenedProject {
    Project project;
    std::optional<Model> model; ///< as the file is now, if it can be read
    Problems notices; ///< a model that is gone or has changed; a side file that was rebuilt, and what that changed
    bool modelChanged = false; ///< the model file is no longer the one that was calibrated
    bool rebuilt = false;      ///< the calibration is not the one that was saved, so the project is worth saving again
};

/// Needs neither the model nor the data, unless the side file has to be rebuilt.
OpenedProject openProject(const Path& path, const Progress& progress = {});

} // namespace binpoint
