#pragma once

#include "codegen/interchange/layouts.h"

namespace binpoint::interchange {

/// The runtime's own operator where that samples these positions, and else a blend of gathered neighbours.
View addInterpolation(Network& network, Layouts& layouts, const std::string& name, const View& x,
                      const op::Interpolate& interpolate, const Capabilities& runtime);

} // namespace binpoint::interchange
