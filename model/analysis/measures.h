#pragma once

#include "model/analysis/evidence.h"

namespace binpoint {

/// A task's own measure. Without labels or targets, float's results stand in for the truth.
struct Measure {
    enum class Scale {
        Percent,  ///< higher is better
        Share,    ///< likewise, up to 1
        Decibels, ///< likewise
        Error,    ///< lower is better, in the output's units
    };

    std::string name;
    Scale scale = Scale::Share;
    double inFloat = 0;
    double inFixed = 0;
    bool hasTruth = false;
    std::string detail;     ///< such as the misses and false alarms; may be empty
    double truthSpread = 0; ///< for an error: the targets' standard deviation
    /// The share of decisions (a sample's, a pixel's) that fixed point takes as float does, if the task has decisions.
    std::optional<double> agreementPct;

    /// What fixed point loses; negative if it gains.
    double drop() const { return scale == Scale::Error ? inFixed - inFloat : inFloat - inFixed; }
    /// The name with a capital.
    std::string title() const;
    /// "91.50 %", "0.803"
    std::string text(double value) const;
};

/// Refuses a task that the model's outputs cannot serve.
Measure measureOf(Task task, const Evidence& evidence, const Fidelity& fidelity);

} // namespace binpoint
