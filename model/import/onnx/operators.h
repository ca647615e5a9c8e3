#pragma once

#include "model/import/onnx/call.h"

namespace binpoint::onnx_import {

/// One row of the table of what is supported.
struct Operator {
    std::string_view name;
    std::string_view attributes; ///< all that it knows, with spaces between; any other is refused
    std::function<Results(Call&)> convert;
    /// Refuses options by the node alone, so that they are reported even behind an unsupported node.
    void (*check)(const FileNode&) = nullptr;
};

using Operators = std::vector<Operator>;

// The families, one file each in operators/.
Operators activationOperators();
Operators arithmeticOperators();
Operators constantOperators();
Operators indexingOperators();
Operators matrixOperators();
Operators normalizationOperators();
Operators quantizationOperators();
Operators recurrentOperators();
Operators resizeOperators();
Operators shapeOperators();
Operators windowOperators();

/// The row for a node. Refuses an operator or an option that is not supported, with advice where there is some.
const Operator& operatorFor(const FileNode& node);

} // namespace binpoint::onnx_import
