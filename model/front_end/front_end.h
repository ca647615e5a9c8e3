#pragma once

#include "model/base/error.h"
#include "model/base/files.h"
#include "model/graph/describe.h"

namespace binpoint {

/// A front end's description is a JSON object: "like" names a library's function, and the other keys are its arguments.

/// The text, checked and without its spaces. Refusals name the key.
std::string checkedFrontEnd(std::string_view json);
/// Likewise, and refusals name the file.
std::string readFrontEnd(const Path& path);

/// What a model asks of its front end.
struct FeatureDemand {
    std::string input;
    Shape shape;
    bool streams = false;      ///< the model keeps state, so each call brings the next frames of one sound
    float largest = unbounded; ///< that a quantized input holds
};

struct FrontEnd {
    Graph graph; ///< from [1, samples] to the features, and not yet deployed
    Attributes settings;
    std::vector<std::string> notices;
};

inline constexpr const char* frontEndLayer = "front_end";

/// Without a demand, the features have the library's own shape. Refuses features that do not fit it.
FrontEnd makeFrontEnd(const std::string& description, const std::optional<FeatureDemand>& demand = {});

std::vector<std::string> frontEndLibraries();
/// A description to edit, with the arguments that most people set.
std::string startingFrontEnd(const std::string& library, int sampleRate);

/// The description with the model's preprocessing, which then acts on the features.
std::string withFeatureScaling(const std::string& description, std::optional<double> scale,
                               const std::vector<double>& mean, const std::vector<double>& deviation);

/// The description with the other's "scale", "mean" and "std" where it has none of its own.
std::string withScalingOf(const std::string& description, const std::string& other);

} // namespace binpoint
