#pragma once

#include "codegen/export.h"
#include "codegen/settings/export_settings.h"
#include "model/project/request.h"
#include "model/verdict/verdict.h"

namespace binpoint::ui {

/// The document at one point of its history. Copies are cheap.
struct Revision {
    Project project;
    std::shared_ptr<const Model> model; ///< null where a project's model file is gone
    /// Raw, as the files hold them. Either may be null.
    std::shared_ptr<const Dataset> calibrationSamples;
    std::shared_ptr<const Dataset> testSamples;
    /// What the figures are measured on, preprocessed: the test samples, or else the calibration samples.
    std::shared_ptr<const Dataset> inputs;
    Problems notices;

    bool isOpen() const { return !project.modelPath.empty(); }
    bool isCalibrated() const { return project.calibration != nullptr; }
    /// Whether its tensors were seen on samples. A quantized file has formats without that.
    bool isMeasured() const { return isCalibrated() && project.calibration->samples > 0; }
    /// Null unless the model can run.
    std::shared_ptr<const Graph> graph() const;
    /// `inputs` before preprocessing.
    std::shared_ptr<const Dataset> rawInputs() const { return testSamples ? testSamples : calibrationSamples; }
    /// What to diagnose and tune on, preprocessed. Not the test samples, which would then flatter the result.
    Dataset tuningSamples() const;
    /// Refuses if the model or the calibration samples are gone. A project that never had samples gives none.
    Material material() const;
    /// Nothing before calibration, and for an index tensor.
    std::optional<QFormat> format(NodeId id) const;
};

/// What the Data dialog settles.
struct DataChoice {
    DataSource calibration;
    DataSource test;
    Preprocessing preprocessing;
    Path classNames;      ///< may be empty
    std::string frontEnd; ///< its description; may be empty

    static DataChoice of(const Project& project)
    {
        return {project.calibrationData, project.testData, project.preprocessing, project.classNamesFile,
                project.importOptions.frontEnd};
    }
};

/// Whether both compute the same integers from the same samples.
bool haveSameResults(const Revision& a, const Revision& b);

/// Whether the export is in float: by the user's wish, or because there is no data yet.
bool exportsFloat(const Revision& revision);
Program exportedProgram(const Revision& revision);
/// The profile that the export needs, if the project has another.
std::optional<Profile> missingProfile(const Revision& revision);

/// What was worked out in the background for one revision.
struct Figures {
    std::shared_ptr<const Program> program; ///< fixed point once calibrated
    std::optional<Footprint> footprint;     ///< of the export
    Problems exportProblems;
    std::shared_ptr<const Comparison> comparison; ///< null without samples or calibration
    std::shared_ptr<const Assessment> assessment; ///< of the comparison
    std::shared_ptr<const Verdict> verdict;       ///< it comes last, and is null until then
    bool partial = false;                         ///< the comparison covers only the first samples so far
};

/// On the test samples, whose outcome is given, or else on those calibration samples that the plan was not fitted to.
Verdict verdictOn(const Revision& revision, const Outcome& outcome, const Progress& progress);

/// Everything that blocks or endangers the export, the gravest first.
Problems allProblems(const Revision& revision, const Figures& figures);

} // namespace binpoint::ui
