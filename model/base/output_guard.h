#pragma once

#include "model/base/files.h"

#include <map>

namespace binpoint {

/// The one way to a path that the user chose. It replaces none of the files that the work is made from, by whatever
/// link or spelling, and nothing but a regular file.
class OutputGuard {
public:
    enum class Role { Model, Data, Labels, Project, SideFile };

    void keep(Role role, const Path& file);
    /// Lets the file be replaced after all, in that role.
    void release(Role role, const Path& file);

    /// Refuses as write() would, so that long work need not start.
    void check(const Path& output) const;
    /// As writeFiles.
    void write(const Path& folder, const std::vector<OutputFile>& files) const;
    void write(const Path& path, std::string bytes) const;

private:
    struct Source {
        Role role;
        Path file;
    };

    std::multimap<std::uintmax_t, Source> m_sourcesBySize; ///< a folder of pictures makes them many
};

} // namespace binpoint
