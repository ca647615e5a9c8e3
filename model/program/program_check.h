#pragma once

#include "model/program/program.h"

namespace binpoint {

/// The first rule of program.h that the program or its graph breaks; nothing if both are sound.
std::optional<std::string> programFault(const Program& program);

} // namespace binpoint
