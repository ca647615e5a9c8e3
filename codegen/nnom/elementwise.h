#pragma once

#include "codegen/nnom/network.h"
#include "model/program/program.h"

namespace binpoint::nnom {

/// An operand, with the macro that gives its node's fraction bits.
struct Operand {
    Tensor tensor;
    std::string fractionMacro;
};

/// Repeats the axes of length 1.
Tensor broadcast(Network& network, Tensor x, Shape from, const Shape& to);

/// Applies the step's limits.
Tensor clamped(Network& network, const Tensor& x, const Arithmetic& arithmetic);

Tensor unary(Network& network, const Operand& x, const Program& program, NodeId id);
/// A Binary of x and a constant, before its limits.
Tensor withConstant(Network& network, const Tensor& x, const Program& program, NodeId id);
/// A Binary of two layers, before its limits.
Tensor merged(Network& network, const Operand& a, const Operand& b, const Program& program, NodeId id);

} // namespace binpoint::nnom
