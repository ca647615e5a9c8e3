#pragma once

#include "model/project/project.h"

/// How the window and the command line change a project: the one place that decides when to calibrate again.
namespace binpoint {

/// What the user wants a project to be.
struct Request {
    /// To leave the project as it is.
    explicit Request(const Project& project)
        : importOptions(project.importOptions), preprocessing(project.preprocessing), choices(project.choices)
    {
    }

    ImportOptions importOptions;
    Preprocessing preprocessing;
    Choices choices;
    /// For pins that go by layer name, and so need the graph that will be planned. May be empty.
    std::function<Choices(Choices, const Graph&)> pin;
    bool newMaterial = false; ///< the model or the samples are not those that the project was calibrated on
};

/// What a calibration is made from.
struct Material {
    std::shared_ptr<const Model> model;
    std::shared_ptr<const Dataset> samples; ///< raw
};

/// Whether `revised` will be slow, and ask for the material.
bool needsCalibration(const Project& project, const Request& request);

/// Plans anew, and calibrates first where the request outdates the measurements. A project that has none gets them
/// only from new material.
Project revised(Project project, const Request& request, const std::function<Material()>& material,
                const Progress& progress = {});

} // namespace binpoint
