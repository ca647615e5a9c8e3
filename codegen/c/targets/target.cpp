#include "codegen/c/targets/target.h"

namespace binpoint::c {

Tuned tunedFor(Target target)
{
    switch (target) {
    case Target::CortexM0:
    case Target::CortexM4:
    case Target::CortexM55:
    case Target::Simd:
    case Target::Portable:
        break;
    }
    return {};
}

} // namespace binpoint::c
