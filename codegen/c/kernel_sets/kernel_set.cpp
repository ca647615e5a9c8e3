#include "codegen/c/kernel_sets/kernel_set.h"

#include "codegen/c/kernel_sets/cores.h"
#include "codegen/c/kernel_sets/simd.h"

namespace binpoint::c {

KernelSet kernelSetFor(Target target)
{
    switch (factsOf(target).instructions) {
    case InstructionSet::Thumb:
        return thumbKernels();
    case InstructionSet::Dsp:
        return dspKernels();
    case InstructionSet::Helium:
        return heliumKernels();
    case InstructionSet::Vectors:
        return vectorKernels();
    case InstructionSet::RiscV:
        return riscVKernels();
    case InstructionSet::Avr:
        return {.helperFiles = {"avr.c"}, .readsFlashApart = true};
    case InstructionSet::Any:
        break;
    }
    return {};
}

} // namespace binpoint::c
