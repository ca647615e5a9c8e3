#pragma once

#include "codegen/c/kernels/kernel.h"

namespace binpoint::c {

/// A max Pool that changes no value, on all the elements in a word at once.
std::optional<Kernel> wordPoolKernel(const Layer& layer);

} // namespace binpoint::c
