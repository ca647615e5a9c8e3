#pragma once

#include "model/analysis/comparison.h"
#include "model/analysis/output_parts.h"

namespace binpoint {

/// A plan is good if every part of every output has the first, and bad if one has less than the second.
inline constexpr double goodSqnrDb = 20;
inline constexpr double badSqnrDb = 15;
/// What to aim for on the samples at hand, so that others give a good verdict too.
inline constexpr double safelyGoodSqnrDb = goodSqnrDb + 3;

/// How closely fixed point follows float in one output, or in a part of one.
struct Closeness {
    int output = 0;
    std::string name;
    double sqnrDb = perfectSqnrDb;
    double maxError = 0;
    /// Less its standard error, so what other samples of the same kind should still reach.
    double safeDb = perfectSqnrDb;
    /// Of the values less their mean, which can hide an error as large as all their variation.
    double centredDb = perfectSqnrDb;
    /// The median over the samples, since a few large ones can hide that the rest are lost.
    double typicalDb = perfectSqnrDb;

    /// These two may fall so far below the SQNR before they count against it.
    static constexpr double centredAllowanceDb = 10;
    static constexpr double typicalAllowanceDb = 8;
    double judgedDb() const
    {
        return std::min({sqnrDb, centredDb + centredAllowanceDb, typicalDb + typicalAllowanceDb});
    }
};

struct Fidelity {
    std::vector<Closeness> outputs;
    std::vector<Closeness> parts;
    /// Of all parts' errors added up, each as a share of its own signal, and taken before any final softmax. It moves
    /// with every part, and is steady on few samples.
    double steadyDb = 0;
    std::vector<double>
        sampleSqnrDb; ///< by sample: of its worst part, against at least a tenth of that part's usual size

    /// The least over the parts.
    double least(double Closeness::*figure = &Closeness::sqnrDb) const;
    double maxError() const;
    const Closeness& worstJudged() const;
};

Fidelity fidelityOf(const Comparison& comparison, const OutputParts& parts);

} // namespace binpoint
