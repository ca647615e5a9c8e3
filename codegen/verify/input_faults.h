#pragma once

#include "codegen/verify/reference.h"

// The usual mistakes in handing an input to the model, told from the elements that arrived.

namespace binpoint::c {

struct InputFault {
    int sample = 0; ///< the one that the firmware most likely meant
    std::string cause;
};

/// Why the logged elements of the model's input are none of the samples' elements.
InputFault explainInput(const Program& program, const Port& input, const Reference::Values& logged,
                        const std::vector<Reference::Values>& samples);

/// Without samples: a cause if the elements fit their format too badly to have the right scale, and else nothing.
std::string suspectScale(const Program& program, const Port& input, const Reference::Values& logged);

} // namespace binpoint::c
