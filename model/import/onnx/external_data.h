#pragma once

#include "model/base/files.h"

#include <map>
#include <string_view>

namespace binpoint::onnx_import {

/// The files beside a model that hold its weights. Each is read once, and none outside the model's folder.
class ExternalData {
public:
    explicit ExternalData(Path folder) : m_folder(std::move(folder)) {}

    /// By a tensor's entries: location, offset and length.
    std::string_view bytes(const std::map<std::string, std::string>& entries);
    std::vector<Path> files() const;

private:
    const std::string& file(const std::string& location);

    Path m_folder;
    std::map<Path, std::string> m_files;
    std::int64_t m_bytesRead = 0;
};

} // namespace binpoint::onnx_import
