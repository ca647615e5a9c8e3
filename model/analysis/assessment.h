#pragma once

#include "model/analysis/measures.h"

namespace binpoint {

/// A comparison as the model's user would judge it.
struct Assessment {
    Task task = Task::Signal;
    bool taskInferred = true;
    Fidelity fidelity;
    Measure measure;
    /// What --min-agreement bounds: the measure's agreement, or for a task without decisions, the share of samples
    /// that are within a tenth of float's values.
    double agreementPct = 0;

    bool isClassifier() const { return task == Task::Classification; }
    /// "regression (inferred)"
    std::string taskText() const;
    /// "RMSE 2.861 in float, 2.870 in fixed point"; empty where that would only repeat the agreement or the SQNR.
    std::string measureText() const;
    /// What the agreement counts, for people; nothing for a task without decisions.
    std::optional<std::string> agreementTitle() const;
};

Assessment assess(const Evidence& evidence, std::optional<Task> task);

/// What must hold of an assessment.
struct Demands {
    std::optional<double> minAgreementPct;
    std::optional<double> minSqnrDb; ///< of every part of every output
    std::optional<double> maxError;
    std::optional<double> maxDrop; ///< of the task's measure

    bool any() const { return minAgreementPct || minSqnrDb || maxError || maxDrop; }
};

/// One sentence for each demand that is not met. Refuses one that cannot be measured.
std::vector<std::string> unmet(const Demands& demands, const Assessment& assessment);

} // namespace binpoint
