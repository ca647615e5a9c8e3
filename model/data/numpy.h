#pragma once

#include "model/base/files.h"
#include "model/base/zip_archive.h"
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

/// These work on a file's bytes, and their refusals leave it to the caller to name the file.
bool isNpy(std::string_view bytes);
Array parseNpy(std::string_view bytes);
std::vector<std::string> npzNames(const ZipArchive& archive);
Array npzArray(const ZipArchive& archive, const std::string& name);

} // namespace binpoint
