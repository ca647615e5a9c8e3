#pragma once

#include "codegen/c/kernels/kernel.h"

namespace binpoint::c {

/// What an instruction set adds to the portable code. Its C must still compile, and give the same integers, on any
/// other machine.
struct KernelSet {
    /// Files in resources/c whose helpers hide those of helpers.c; the first wins. See Helpers in text/fragment.h.
    std::vector<std::string> helperFiles;
    /// A faster kernel for the layer, or nothing to use the portable one.
    std::function<std::optional<Kernel>(const Layer&)> kernel = [](const Layer&) { return std::nullopt; };
    bool hasFloatKernels = false;
    bool readsFlashApart = false; ///< a plain pointer leads to RAM, so constants need a call to read them
};

KernelSet kernelSetFor(Target target);

} // namespace binpoint::c
