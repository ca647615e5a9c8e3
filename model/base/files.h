#pragma once

#include "model/base/paths.h"

#include <cstdint>
#include <vector>

namespace binpoint {

/// Refuses a name that is not in UTF-8, which Qt would take for another, and a pipe or a device.
void requireReadable(const Path& path);

/// The whole file. Refuses as above, and one that is missing, unreadable or larger than maxBytes, by name.
std::string readFile(const Path& path, std::int64_t maxBytes);

struct OutputFile {
    Path path;
    std::string bytes;
};

/// Refuses a path at which there is anything but a regular file, or a link to one.
void requireReplaceable(const Path& path);

/// Writes the files below the folder, making folders as needed. None is replaced until all are written in full, and
/// links stay. A path that the user chose goes through an OutputGuard instead.
void writeFiles(const Path& folder, const std::vector<OutputFile>& files);

void writeFile(const Path& path, std::string bytes);

} // namespace binpoint
