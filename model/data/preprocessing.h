#pragma once

#include "model/data/dataset.h"

namespace binpoint {

/// The model sees (raw * scale - mean) / deviation. Index inputs are left alone.
struct Preprocessing {
    double scale = 1;
    std::vector<double> mean{0};      ///< one value, or one per channel
    std::vector<double> deviation{1}; ///< likewise

    bool operator==(const Preprocessing&) const = default;
};

/// "(raw * 0.5 - [0]) / [1]"
std::string describe(const Preprocessing& preprocessing);

/// Preprocessing as the simulator and the generated C both compute it for one input: (raw - offset[c]) * gain[c] in
/// float, where c = element / channelStride % gain.size(). No compiler can fuse a subtraction with the multiplication
/// after it, so the two agree to the bit.
struct InputTransform {
    std::vector<float> offset{0};
    std::vector<float> gain{1};
    int channelStride = 1;
    Shape shape; ///< of both lists, as they broadcast against the input once they are repeated to fill it

    bool isIdentity() const { return offset == std::vector<float>{0} && gain == std::vector<float>{1}; }
};

/// The preprocessing, and then the port's own normalisation if it has one.
/// Refuses a zero scale or deviation, and lists whose length is not the input's number of channels.
InputTransform inputTransform(const Preprocessing& preprocessing, const Graph& graph, int input);

Dataset preprocessed(Dataset raw, const Preprocessing& preprocessing, const Graph& graph);

} // namespace binpoint
