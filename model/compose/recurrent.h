#pragma once

#include "model/compose/builder.h"

namespace binpoint {

struct RecurrentOptions {
    bool backwards = false;
    bool stateful = false;             ///< a call starts from the states that the call before ended with
    std::vector<NodeId> initialStates; ///< h and an LSTM's c, each [N, units]; none means zeros
    std::optional<NodeId> mask;        ///< [N, steps]: a step where it is 0 keeps the states
    bool zeroMaskedOutputs = false;    ///< such a step outputs 0, rather than the output before it
    float stateLimit = unbounded;      ///< the magnitude that an LSTM's c is clipped to
};

/// Whichever of these goes unused is dropped by the passes.
struct RecurrentResult {
    NodeId sequence;            ///< [N, steps, units], in the input's order even when running backwards
    NodeId last;                ///< [N, units]: the output of the step that ran last
    std::vector<NodeId> states; ///< the final h and an LSTM's c
};

/// Runs the cell over x [N, steps, features], as a loop.
RecurrentResult recurrent(Builder& builder, NodeId x, Cell cell, const RecurrentOptions& options);

} // namespace binpoint
