#pragma once

#include "model/graph/curve.h"
#include "model/program/table.h"

namespace binpoint {

/// Which tables a curve of more than 8 bits may get. 32 bits on either side always take spacing by the leading bit.
enum class Spacings { EvenOnly, Either };

Table curveTable(const Curve& curve, QFormat input, QFormat output, Spacings spacings = Spacings::Either);

/// exp(-distance) in 16 unsigned bits, for a logit's distance below the largest.
Table exponentialTable(QFormat logits, Spacings spacings = Spacings::Either);

} // namespace binpoint
