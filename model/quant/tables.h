#pragma once

#include "model/program/program.h"

namespace binpoint {

Table curveTable(const Curve& curve, QFormat input, QFormat output);

/// exp(-d) * 65535, for the distance d between two logits of this format.
Table exponentialTable(QFormat logits);

} // namespace binpoint
