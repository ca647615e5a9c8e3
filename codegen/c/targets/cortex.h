#pragma once

#include "codegen/c/targets/target.h"

namespace binpoint::c {

Tuned cortexM0();
/// Any core with the DSP extension.
Tuned cortexM4();
/// Any core with Helium.
Tuned cortexM55();

} // namespace binpoint::c
