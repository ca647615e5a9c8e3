#pragma once

#include "model/base/progress.h"
#include "model/graph/describe.h"
#include "model/sim/simulator.h"

namespace binpoint {

/// Every node's values for one sample.
struct SampleTrace {
    FloatSimulator::Trace reals;
    FixedSimulator::Trace integers; ///< none for a float program
};

/// Runs one preprocessed sample; a stateful model runs the samples before it first.
SampleTrace traceSample(const Program& program, const Dataset& samples, int index, const Progress& progress = {});

/// A node's traced values as reals, without the batch axis and with a loop's steps first.
Array floatValues(const Program& program, const SampleTrace& trace, NodeId id);
Array fixedValues(const Program& program, const SampleTrace& trace, NodeId id);

/// How one integer came about.
struct Explanation {
    Attributes lines; ///< its terms, shift, rounding, saturation and result, in that order
    /// What the terms come to after the shift and the limits; nothing for a node that looks up or moves values.
    std::optional<std::int64_t> recomputed;
};

/// The element counts through the node's trace, so through all the steps of a loop.
Explanation explainInteger(const Program& program, const SampleTrace& trace, NodeId id, int element);

} // namespace binpoint
