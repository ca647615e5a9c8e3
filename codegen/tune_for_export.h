#pragma once

#include "codegen/options/export_options.h"
#include "model/project/project.h"

namespace binpoint {

struct ExportTuning : TuneResult {
    Problems notices;
    FlashCorrection flashCorrection; ///< that the curve's flash takes in
    bool needsRamBudget = false;     ///< its plans fit only if the export is given the budget too, and so fuses layers
};

/// Runs `tune` on preprocessed samples, with the memory of the C export. A flash budget is checked with the compiler,
/// as `verify` counts it; where that is missing, a notice says that the estimate had to do.
ExportTuning tuneForExport(const Project& project, const Dataset& samples, const TuneGoal& goal, ExportOptions options,
                           const Progress& progress = {});

/// The project's curve, with each plan's memory as its export would have it now.
std::vector<TunePoint> remeasuredTradeOff(const Project& project, const ExportOptions& options,
                                          const Progress& progress = {});

} // namespace binpoint
