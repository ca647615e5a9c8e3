#pragma once

#include "model/analysis/assessment.h"
#include "model/program/program.h"
#include "model/quant/calibration.h"

namespace binpoint {

/// With a minimum, `tune` looks for the cheapest plan that reaches it; with budgets alone, for the best that fits.
struct TuneGoal {
    std::optional<double> minAgreementPct;
    std::optional<double> minSqnrDb;
    std::optional<std::int64_t> maxFlashBytes;
    std::optional<std::int64_t> maxRamBytes;
    std::optional<double> maxError;
    std::optional<double> maxDrop;
    std::optional<Task> task; ///< inferred if unset
    std::optional<double> maxMilliseconds;

    Demands demands() const { return {minAgreementPct, minSqnrDb, maxError, maxDrop}; }
    bool hasBudget() const { return maxFlashBytes || maxRamBytes || maxMilliseconds; }
    bool any() const { return demands().any() || hasBudget(); }
};

struct MemoryUse {
    std::int64_t flashBytes = 0;
    std::int64_t ramBytes = 0;
    double milliseconds = 0; ///< an estimate, or 0 without a model of time; a project does not keep it

    bool operator==(const MemoryUse&) const = default;
};

/// What a program needs once exported.
using MemoryMeter = std::function<MemoryUse(const Program&)>;

struct TunePoint {
    Tuning tuning;
    double sqnrDb = 0;       ///< of the worst part of any output
    double agreementPct = 0; ///< as an Assessment has it
    MemoryUse memory;
    std::int64_t wideBytes = 0; ///< of weights and tensors with more than 8 bits
    double maxError = 0;
    double drop = 0; ///< of the task's measure

    bool operator==(const TunePoint&) const = default;
};

struct TuneResult {
    std::vector<TunePoint> curve; ///< the cheapest first
    int chosen = 0;               ///< the point that meets the goal, or else comes nearest
    std::string shortfall;        ///< why the goal cannot be met; empty if it is
    Assessment start;             ///< of the first plan that was tried, for the task and its measure
};

/// Why a search that ends at this plan has missed its goal; empty if it has not.
std::string shortfallOf(const TunePoint& point, const TuneGoal& goal);

/// Searches shifts and widths on preprocessed samples, leaving pinned formats and the interface alone.
/// Refuses samples for which the float model gives NaN or infinity.
TuneResult tune(const Calibration& calibration, const Choices& choices, const Dataset& samples, const TuneGoal& goal,
                const MemoryMeter& meter, const Progress& progress = {});

} // namespace binpoint
