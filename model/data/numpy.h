#pragma once

#include "model/base/files.h"
#include "model/graph/shape.h"

namespace binpoint {

struct NamedArray {
    std::string name;
    Array array;
};

/// Any numeric type, byte order and element order, as row-major float32.
Array readNpy(const Path& path);
/// The arrays in the archive's order.
std::vector<NamedArray> readNpz(const Path& path);

std::string npyBytes(const Array& array);
std::string npzBytes(const std::vector<NamedArray>& arrays);

} // namespace binpoint
