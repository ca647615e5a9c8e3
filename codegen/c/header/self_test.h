#pragma once

#include "codegen/c/header/printer.h"

namespace binpoint::c {

std::string printSelfTest(Printer& printer);

/// The noise that the self-test makes, as preprocessed samples.
Dataset selfTestSamples(const Program& program);

} // namespace binpoint::c
