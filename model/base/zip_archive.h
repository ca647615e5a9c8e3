#pragma once

#include "model/base/files.h"

#include <functional>
#include <memory>
#include <string_view>

struct zip;

namespace binpoint {

/// Whether the bytes begin as a ZIP archive does.
bool isZip(std::string_view bytes);

/// A ZIP archive in memory. Its refusals leave it to the caller to name the file.
class ZipArchive {
public:
    /// The bytes must outlive the archive.
    explicit ZipArchive(std::string_view bytes);

    /// In the archive's order.
    std::vector<std::string> names() const;
    bool contains(const std::string& name) const;
    /// Refuses a member that is missing or damaged, or unpacks to more than maxBytes.
    /// `checkStart` sees the first 64 KB, and may refuse before the rest is unpacked.
    std::string read(const std::string& name, std::int64_t maxBytes,
                     const std::function<void(std::string_view)>& checkStart = {}) const;

private:
    std::shared_ptr<zip> m_archive;
};

struct ZipMember {
    std::string name;
    std::string bytes;
};

/// An uncompressed archive, whose bytes depend on the members alone.
std::string zipBytes(const std::vector<ZipMember>& members);

} // namespace binpoint
