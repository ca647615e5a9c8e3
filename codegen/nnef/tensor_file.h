#pragma once

#include "codegen/interchange/network.h"

namespace binpoint::nnef_export {

/// A constant as a .dat file: a header of 128 bytes, then its integers if it has a grid or holds indices, else floats.
std::string tensorFile(const interchange::Tensor& tensor);

} // namespace binpoint::nnef_export
