#pragma once

#include "model/import/onnx/call.h"

namespace binpoint::onnx_import {

/// Operators compute in reals. This makes their results what the operands' types call for, or refuses the node.
/// An operator that is not known to keep whole numbers whole takes integers only as constants.
void applyElementTypes(Call& call, std::vector<Value>& results);

/// The value cut to a whole number, and wrapped round into the type's range.
float asInteger(float value, ElementType type);

} // namespace binpoint::onnx_import
