#pragma once

#include "model/compose/builder.h"

namespace binpoint {

/// NumPy's einsum, as transposes and matrix products. Refuses a letter that occurs twice in one operand.
NodeId einsum(Builder& builder, std::string equation, const std::vector<NodeId>& operands);

} // namespace binpoint
