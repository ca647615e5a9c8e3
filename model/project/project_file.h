#pragma once

#include "model/project/sources.h"

namespace binpoint {

/// By its ending, ".binpoint".
bool isProjectFile(const Path& path);

/// The file that holds a project's calibration: beside it, and for a link, beside the project that it leads to.
Path sideFilePath(const Path& project);

/// Keeps all that the project is made from and, unless it is empty, the file that it lives in with its side file.
/// The model may be null.
OutputGuard guardOf(const Project& project, const Model* model, const Path& file);

/// Refuses a path that saveProject would, so that long work need not start.
void checkProjectPath(const Path& path, const OutputGuard& guard);

/// Writes the project and, once it is calibrated, its side file. Of all that the guard keeps, it replaces only a
/// project at that very place.
void saveProject(const Project& project, const Path& path, OutputGuard guard = {});

/// Warns of the user's decisions that the project at the path holds, and that would go if this one replaced it.
Problems lossesByReplacing(const Path& path, const Project& project);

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
