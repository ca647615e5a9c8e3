#pragma once

#include "codegen/c/kernels/kernel.h"

#include <functional>

namespace binpoint::c {

/// What a target adds to the portable code. Its C must still compile, and give the same integers, on any other machine.
struct Tuned {
    /// Files in resources/c whose helpers hide those of helpers.c; the first wins. See Helpers in text/fragment.h.
    std::vector<std::string> helperFiles;
    /// A faster kernel for the layer, or nothing to use the portable one. See kernels/kernel.h for what it must do.
    std::function<std::optional<Kernel>(const Layer&)> kernel = [](const Layer&) { return std::nullopt; };
};

Tuned tunedFor(Target target);

} // namespace binpoint::c
