#pragma once

#include "model/import/onnx/call.h"

namespace binpoint::onnx_import {

/// One row of the table of what is supported.
struct Operator {
    std::string_view name;
    /// All that it knows, with spaces between. It has to read each, but for those in brackets, which cannot change a
    /// result. Any other is refused.
    std::string_view attributes;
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
Operators machineLearningOperators();
Operators matrixOperators();
Operators normalizationOperators();
Operators quantizationOperators();
Operators rankingOperators();
Operators recurrentOperators();
Operators resizeOperators();
Operators shapeOperators();
Operators signalOperators();
Operators windowOperators();

/// Whether the word is among those that stand, with spaces between, in the list.
bool lists(std::string_view words, const std::string& word);

/// The row for a node. Refuses an operator or an option that is not supported, with advice where there is some.
const Operator& operatorFor(const FileNode& node);

} // namespace binpoint::onnx_import
