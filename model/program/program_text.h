#pragma once

#include "model/program/program.h"

namespace binpoint {

/// Each node's line of graphText(), and below it its format, limits, rescales and rule. Long lists are summed up.
std::string programText(const Program& program);

} // namespace binpoint
