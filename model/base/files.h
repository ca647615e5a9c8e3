#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace binpoint {

using Path = std::filesystem::path;

/// The whole file. Refuses one that is missing, unreadable or larger than maxBytes, by name.
std::string readFile(const Path& path, std::int64_t maxBytes);

struct OutputFile {
    Path path;
    std::string bytes;
};

/// Writes the files below the folder, making folders as needed. None is replaced until all are written in full.
void writeFiles(const Path& folder, const std::vector<OutputFile>& files);

void writeFile(const Path& path, std::string bytes);

} // namespace binpoint
