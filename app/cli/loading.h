#pragma once

#include "app/cli/commands.h"
#include "model/project/project_file.h"
#include "model/project/request.h"

/// Opens what the commands work on, and tells the user what was noticed on the way.
namespace binpoint::cli {

Model loadModel(const Subject& subject);

/// A project, or a model as a project that has no calibration.
struct Loaded {
    Path path;
    OpenedProject opened;
    Path frontEndFile; ///< may be empty

    bool isProject() const { return isProjectFile(path); }
    /// Refuses a project that has not been calibrated, or whose plan cannot be used.
    const Project& usableProject() const;
    /// A model's float program, or a project's fixed-point or float one.
    Program program(bool inFloat) const;
    /// Keeps its files, and those of the data that the command reads besides.
    OutputGuard guard(const DataSource& data = {}) const;
};

Loaded load(const Subject& subject);

/// Refuses a model.
Loaded loadProject(const Subject& subject);

/// Raw samples.
Dataset loadSamples(const DataSource& source, const Graph& graph, const std::vector<std::string>& classNames = {});

/// Preprocessed samples.
Dataset loadSamples(const DataSource& source, const Project& project);

/// The project's model, and its calibration samples if it has any.
Material loadMaterial(const Project& project, const ImportOptions& importOptions);

/// Checked before the work rather than after it.
void requireProjectName(const Path& path);

/// Saves the project, and warns of what is lost if that replaces another project than the loaded one.
void save(const Project& project, const Path& path, const Loaded& loaded, const OutputGuard& guard);

/// With the hop and the columns of the project's calibration, where the flags give none.
DataSource readAsUsual(DataSource source, const Project& project);

} // namespace binpoint::cli
