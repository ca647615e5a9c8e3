#pragma once

#include "model/project/project.h"

namespace binpoint {

enum class Grade { Good, Doubtful, Bad };
inline constexpr EnumNames<Grade, 3> gradeNames{{"good", "doubtful", "bad"}};

/// One reason not to trust a plan.
struct Finding {
    Grade grade = Grade::Doubtful;
    Problem warning;               ///< the layer, the cause, and after a semicolon the fix
    std::optional<Choices> remedy; ///< the project's choices with that fix made, unless it lies in the data
};

struct Verdict {
    std::vector<Finding> findings; ///< the gravest first

    Grade grade() const { return findings.empty() ? Grade::Good : findings.front().grade; }
    Problems warnings() const;
};

/// A project's plan, tried on some samples.
struct Outcome {
    Comparison comparison;
    Assessment assessment;
};

/// The samples are preprocessed.
Outcome outcomeOf(const Project& project, const std::shared_ptr<const Dataset>& samples, const Progress& progress = {});

/// Quick for a good plan. For a poor one it takes a few seconds to find the layer at fault and to try fixes.
Verdict verdictOn(const Project& project, const Dataset& samples, const Outcome& outcome,
                  const Progress& progress = {});

/// For a plan that keeps a file's scales. That gives the file's own results, so only what the user pinned is in doubt.
Verdict verdictWithoutSamples(const Project& project);

/// For a plan whose samples cannot be read, for that reason.
Verdict untriedVerdict(const std::string& reason);

/// Of the preprocessed calibration samples, those to judge by: the ones that were set apart if any were, and no more
/// than a second allows.
Dataset samplesToJudgeBy(const Calibration& calibration, const Dataset& samples);

} // namespace binpoint
