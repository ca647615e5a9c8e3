#include "model/base/paths.h"

#include <algorithm>

namespace binpoint {
namespace {

/// Only for a path whose folder is real already: weakly_canonical follows no link behind a part that is missing.
Path resolved(const Path& path)
{
    std::error_code error;
    Path real = std::filesystem::weakly_canonical(path, error);
    return error ? path.lexically_normal() : real;
}

Path throughExistingLinks(const Path& path)
{
    Path real = path.root_path();
    for (const Path& part : path.relative_path())
        real = resolved(real / part);
    return real;
}

} // namespace

Path absolutePath(const Path& path)
{
    const Path absolute = std::filesystem::absolute(path);
    Path result = absolute.root_path();
    for (const Path& part : absolute.relative_path())
        result = part == ".." ? throughExistingLinks(result / part) : result / part;
    return result.lexically_normal();
}

Path realPath(const Path& path)
{
    constexpr int mostLinks = 40;
    Path real = throughExistingLinks(std::filesystem::absolute(path));
    std::error_code absent;
    for (int link = 0; link < mostLinks && std::filesystem::is_symlink(real, absent); ++link) // its target is missing
        real = throughExistingLinks(real.parent_path() / std::filesystem::read_symlink(real));
    return real;
}

Path pathFrom(const Path& folder, const Path& path)
{
    const Path absolute = absolutePath(path);
    for (Path above = absolute.parent_path(); above.has_relative_path(); above = above.parent_path()) {
        const Path real = realPath(above);
        if (std::mismatch(real.begin(), real.end(), folder.begin(), folder.end()).first == real.end())
            return (real / absolute.lexically_relative(above)).lexically_proximate(folder);
    }
    return absolute.lexically_proximate(folder);
}

} // namespace binpoint
