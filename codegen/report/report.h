#pragma once

#include "codegen/options/export_options.h"
#include "model/analysis/diagnosis.h"
#include "model/verdict/verdict.h"

namespace binpoint {

/// What a report is about: a calibrated project, and how it did on some samples.
struct ReportSubject {
    const Project& project;
    Path projectFile;       ///< empty if it is not saved
    const Dataset& samples; ///< preprocessed
    DataSource source;      ///< of the samples
    const Outcome& outcome;
    const Verdict& verdict;
    const Diagnosis* diagnosis = nullptr; ///< without it, the worst layers are those that carry the most error
    ExportOptions options;
};

/// One self-contained page for a design review.
std::string htmlReport(const ReportSubject& subject);

} // namespace binpoint
