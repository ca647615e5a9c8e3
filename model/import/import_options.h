#pragma once

#include "model/graph/shape.h"

#include <map>
#include <string>

namespace binpoint {

/// Shapes by input name, with or without the batch axis. The empty name stands for a model's only free input.
using InputShapes = std::map<std::string, Shape>;

/// By the name of an output, the input that it feeds on the next call.
using StatePairs = std::map<std::string, std::string>;

/// What the user says about a model that its file does not.
struct ImportOptions {
    InputShapes inputShapes;
    /// Inputs that are fixed, by name: one value for all of their elements, or one for each.
    std::map<std::string, std::vector<float>> constants;
    std::vector<std::string> outputs; ///< the tensors or layers to cut the model at; none for its own outputs
    StatePairs states;
    /// Also tie the pairs that look like state, and carry a TFLite LSTM's variable tensors from call to call.
    bool findsState = false;
    std::string frontEnd; ///< the description of what makes the first input from sound; may be empty
    /// Leave the front end, that one or the model's own, to the firmware. Recordings still serve as data.
    bool networkAlone = false;

    bool operator==(const ImportOptions&) const = default;
};

} // namespace binpoint
