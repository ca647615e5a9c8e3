#pragma once

#include "codegen/c/header/printer.h"

namespace binpoint::c {

/// A node's result or operand as its kernel takes it: whole, or in a fusion from the row that goes with `row`.
std::string resultPointer(Printer& printer, NodeId id);
std::string operandPointer(Printer& printer, NodeId id, NodeId operand);

/// Inside the loop over `tick`: opens the block in which a member has its turn, with `row`, and makes room for that
/// row.
void openTurn(Code& code, Printer& printer, const Fusion& fusion, const Fusion::Member& member);

} // namespace binpoint::c
