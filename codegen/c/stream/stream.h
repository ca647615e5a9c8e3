#pragma once

#include "model/base/error.h"
#include "model/program/program.h"

#include <span>

namespace binpoint::c {

/// A program that takes its input a hop at a time, and gives the integers of the original on the latest window.
struct Stream {
    Program program;            ///< one push. Its caches are CallStates
    std::vector<NodeId> origin; ///< by node: the original's that it serves
    NodeId firstWhole = 0;      ///< the nodes from here on wait until a whole window has arrived
    int axis = 0;               ///< of time, in the input
    int hop = 0;
    int hopsToFill = 0;
    Problems notices;
};

/// Refuses a model that cannot stream at all.
Stream streamed(const Program& program, int hop);

/// Moves a window on by a hop.
void slideIn(std::vector<float>& window, AxisSplit split, std::span<const float> hop);

} // namespace binpoint::c
