#pragma once

#include "model/graph/shape.h"

#include <map>
#include <string_view>

namespace binpoint::keras {

/// What an HDF5 file holds, by paths such as "layers/dense/vars/0". The root's path is empty.
struct Hdf5Contents {
    std::map<std::string, Array> arrays;
    /// The groups' text attributes, by path and name. A single text is a list of one.
    std::map<std::pair<std::string, std::string>, std::vector<std::string>> attributes;

    /// Empty if there is no such attribute.
    std::vector<std::string> texts(const std::string& path, const std::string& name) const;
};

bool isHdf5(std::string_view bytes);

/// Reads every numeric array outside an optimizer's groups. It reads no other file, and loads no filter plug-in.
Hdf5Contents readHdf5(std::string_view bytes);

} // namespace binpoint::keras
