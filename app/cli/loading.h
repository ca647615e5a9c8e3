#pragma once

#include "app/cli/commands.h"
#include "model/project/project_file.h"

/// Opens what the commands work on, and tells the user what was noticed on the way.
namespace binpoint::cli {

Model loadModel(const Subject& subject);

/// Refuses a model, and a project that has not been calibrated.
Project loadProject(const Subject& subject);

struct LoadedProgram {
    Program program;
    std::vector<Path> sources; ///< the files of its model and data
};

/// A model's float program, or a project's fixed-point or float one.
LoadedProgram loadProgram(const Subject& subject, bool inFloat);

/// Raw samples.
Dataset loadSamples(const DataSource& source, const Graph& graph);

/// Preprocessed samples, with a warning if they lie far from the calibration's.
Dataset loadSamples(const DataSource& source, const Project& project);

ExportOptions withDefaultName(ExportOptions options, const Subject& subject);

/// Checked before the work rather than after it.
void requireProjectName(const Path& path);

} // namespace binpoint::cli
