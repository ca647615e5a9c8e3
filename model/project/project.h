#pragma once

#include "model/analysis/tune.h"
#include "model/import/model.h"
#include "model/quant/choices.h"
#include "model/quant/plan.h"

namespace binpoint {

/// What a calibration was made under, so that a lost one can be made again.
struct CalibrationSetup {
    Preprocessing preprocessing;
    Settings settings;
    Overrides overrides;
    std::vector<std::string> columns; ///< the data's headings, if it had any
};

/// Choices that the user keeps to compare with, or to come back to.
struct NamedPlan {
    std::string name;
    Choices choices;
    /// What its calibration was made under.
    Settings measuredUnder;
    Overrides measuredWith;

    bool operator==(const NamedPlan&) const = default;
};

/// How far the compiler's flash was from the estimate, when `tune` last asked it.
struct FlashCorrection {
    std::string options; ///< those of the export that it holds for
    std::int64_t bytes = 0;

    bool operator==(const FlashCorrection&) const = default;
};

/// A model with every decision taken about it. Copies are cheap. Paths are absolute in memory and relative on disk.
struct Project {
    Path modelPath;
    std::string modelHash; ///< of the model that was calibrated
    ImportOptions importOptions;
    DataSource calibrationData;
    DataSource testData; ///< may be empty
    Preprocessing preprocessing;
    Choices choices;
    std::optional<Task> task;                         ///< inferred if unset
    std::map<std::string, std::string> exportOptions; ///< by flag name; read and written as ExportSettings
    std::vector<TunePoint> tradeOff;                  ///< the curve that `tune` last found
    FlashCorrection flashCorrection;
    std::vector<NamedPlan> plans;
    std::vector<std::string> classNames; ///< may be empty
    Path classNamesFile;                 ///< where they came from; empty if from the data

    std::shared_ptr<const Calibration> calibration; ///< null until there is data
    CalibrationSetup calibratedUnder;
    Plan plan;
};

/// Calibrates the model on raw samples and plans anew. `revised` knows when that is needed.
Project calibrated(Project project, const Model& model, const Dataset& samples, const Progress& progress = {});

/// Takes other choices, and drops what they outdate, but leaves the plan as it was.
Project withChoicesUnplanned(Project project, Choices choices);

/// Plans anew with other choices. The interface is kept, except where the new choices ask for something else.
Project replanned(Project project, Choices choices);

Program fixedProgram(const Project& project);
/// Runs the graph with the project's preprocessing.
Program floatProgram(std::shared_ptr<const Graph> graph, const Project& project = {});

/// The names that the user gave the classes; none if they are the data's, which new data may replace.
std::vector<std::string> givenClassNames(const Project& project);
/// Takes the data's names for the classes, if the user gave none and they fit the model.
void adoptClassNames(Project& project, const Dataset& samples, const Graph& graph);

/// Warns where preprocessed samples are unlike the calibration's: far from its range, or with its columns in another
/// order.
Problems dataProblems(const Project& project, const Dataset& samples);

} // namespace binpoint
