#pragma once

#include "model/base/names.h"

namespace binpoint {

/// What the runtime that will receive the model can express.
enum class Profile { Native, Nnom, Tflite };
inline constexpr EnumNames<Profile, 3> profileNames{{"native", "nnom", "tflite"}};

} // namespace binpoint
