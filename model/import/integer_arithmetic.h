#pragma once

#include "model/compose/builder.h"

/// Arithmetic on tensors that hold whole numbers. It is exact below 2^23.
namespace binpoint {

/// a / b, rounded toward 0.
NodeId integerQuotient(Builder& builder, NodeId a, NodeId b);

/// The mean, rounded toward 0.
NodeId integerMean(Builder& builder, NodeId x, const std::vector<int>& axes, bool keepAxes);

} // namespace binpoint
