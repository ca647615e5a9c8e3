#pragma once

#include "codegen/c/kernel_sets/kernel_set.h"

namespace binpoint::c {

KernelSet thumbKernels();
/// Any core with the DSP extension.
KernelSet dspKernels();
/// Any core with Helium.
KernelSet heliumKernels();
KernelSet riscVKernels();

} // namespace binpoint::c
