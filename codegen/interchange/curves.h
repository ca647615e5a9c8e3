#pragma once

#include "codegen/interchange/network.h"

namespace binpoint::interchange {

/// The curve as one operation where the format has it, and else composed of those that every format has: arithmetic,
/// Abs, Exp, Log, Sqrt, Sigmoid, Tanh, an Elu whose alpha is 1, and a clamp.
TensorId addCurve(Network& network, const std::string& name, TensorId x, const Curve& curve,
                  const Capabilities& runtime);

} // namespace binpoint::interchange
