#include "model/base/output_guard.h"

#include "model/base/error.h"
#include "model/base/names.h"

namespace binpoint {

void OutputGuard::keep(Role role, const Path& file)
{
    std::error_code absent;
    if (const std::uintmax_t size = std::filesystem::file_size(file, absent); !absent)
        m_sourcesBySize.emplace(size, Source{role, file});
}

void OutputGuard::release(Role role, const Path& file)
{
    std::erase_if(m_sourcesBySize, [&](const auto& entry) {
        return entry.second.role == role && absolutePath(entry.second.file) == absolutePath(file);
    });
}

void OutputGuard::check(const Path& output) const
{
    constexpr EnumNames<Role, 5> roles{
        {"the model", "the data", "the labels", "the project", "the project's side file"}};
    requireReplaceable(output);
    const Path real = realPath(output);
    std::error_code absent;
    for (auto [at, end] = m_sourcesBySize.equal_range(std::filesystem::file_size(real, absent)); at != end; ++at)
        if (const Source& source = at->second; std::filesystem::equivalent(real, source.file, absent))
            refuse("{}: this would replace a file that it is made from, {} ({}); choose another folder or name",
                   pathToText(output), roles[source.role], pathToText(source.file.filename()));
}

void OutputGuard::write(const Path& folder, const std::vector<OutputFile>& files) const
{
    for (const OutputFile& file : files)
        check(folder / file.path);
    writeFiles(folder, files);
}

void OutputGuard::write(const Path& path, std::string bytes) const
{
    check(path);
    writeFile(path, std::move(bytes));
}

} // namespace binpoint
