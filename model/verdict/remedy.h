#pragma once

#include "model/project/project.h"

namespace binpoint {

/// Where a poor plan loses most, and what to do about it.
struct Remedy {
    std::string layer;
    std::string cause; ///< "its result in UQ10.-2 is too coarse"
    std::string fix;   ///< "`quantize --io-bits 16` gives 27.5 dB"
    std::optional<Choices> choices;
};

/// Each fix that it offers with a figure was simulated on the preprocessed samples.
Remedy remedyFor(const Project& project, const Dataset& samples, double wantedDb, const Progress& progress);

} // namespace binpoint
