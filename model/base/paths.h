#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace binpoint {

using Path = std::filesystem::path;

/// Text is UTF-8 throughout. On Windows, Path's own conversions from and to std::string use the local code page.
inline std::string pathToText(const Path& path)
{
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

inline Path pathFromText(std::string_view text)
{
    return std::u8string(text.begin(), text.end());
}

/// Absolute, and without "." or "..". It still names its links, except those that a ".." leads back through.
Path absolutePath(const Path& path);

/// Where the path leads, through every link. Nothing need exist there.
Path realPath(const Path& path);

/// The way from a real folder to the path, which still names the links that lie off the folder's own path.
Path pathFrom(const Path& folder, const Path& path);

} // namespace binpoint
