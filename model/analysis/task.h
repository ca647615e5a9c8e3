#pragma once

#include "model/base/names.h"

namespace binpoint {

/// What a model is for, which decides what it is measured by.
enum class Task { Classification, MultiLabel, Detection, Segmentation, Regression, Reconstruction, Embedding, Signal };

inline constexpr EnumNames<Task, 8> taskNames{{"classification", "multi-label", "detection", "segmentation",
                                               "regression", "reconstruction", "embedding", "signal"}};

} // namespace binpoint
