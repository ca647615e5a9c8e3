#pragma once

#include "codegen/c/kernels/kernel.h"

// The last step of every layer: from its exact value to an element of its result.

namespace binpoint::c {

/// The type in which the layer computes its exact value: float, int32_t or int64_t.
Type exactType(const Layer& layer);

/// The value, an expression of that type, plus half of what the shift will drop.
std::string rounded(const std::string& value, int shift);
/// An int32_t for rescale(value, shift) that is exact wherever 16 bits could hold it. Rounding is up to the caller.
std::string shifted(const std::string& value, Type exact, int shift);
/// Likewise wherever the layer's format could hold it.
std::string shifted(const Layer& layer, const std::string& value, Type exact, int shift);

/// Whether the layer's limits are just those of its type.
bool limitsAreTheTypes(const Layer& layer);
/// The value, an int32_t or a float, within the layer's limits and of its type. The ceiling may be an expression.
std::string limited(const Layer& layer, const std::string& value, std::string ceiling = {});

/// The element for an exact value. `pick` is the operand, or for PRelu 1 on the negative side.
std::string result(const Layer& layer, const std::string& value, Type exact, int pick = 0);
/// How many statements that is worth in a kernel's CodeSize.
int resultStatements(const Layer& layer);

/// Whether the operand's elements are the result's as they are.
bool movesUnchanged(const Layer& layer, int operand);
/// The element for one of the operand's, where the layer only moves or picks values.
std::string moved(const Layer& layer, const std::string& element, int operand = 0);

} // namespace binpoint::c
