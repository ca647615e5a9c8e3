#include "codegen/c/targets/target.h"

#include "codegen/c/targets/cortex.h"
#include "codegen/c/targets/simd.h"

namespace binpoint::c {

Tuned tunedFor(Target target)
{
    switch (target) {
    case Target::CortexM0:
        return cortexM0();
    case Target::CortexM4:
        return cortexM4();
    case Target::CortexM55:
        return cortexM55();
    case Target::Simd:
        return simd();
    case Target::Portable:
        break;
    }
    return {};
}

} // namespace binpoint::c
