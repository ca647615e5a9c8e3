#include "model/base/files.h"

#include "model/base/error.h"

#include <QFile>
#include <QSaveFile>

#include <algorithm>
#include <cerrno>
#include <memory>

namespace binpoint {
namespace {

/// Qt has put a replacement character for each byte that it could not read, or would do so.
void requireUtf8Name(const Path& path)
{
    Path above;
    for (const Path& part : path) {
        const QString name = QString::fromStdString(pathToText(part));
        std::error_code absent;
        if (name.contains(QChar::ReplacementCharacter) &&
            !std::filesystem::exists(above / pathFromText(name.toStdString()), absent))
            refuse("{}: the name's encoding is not UTF-8, but perhaps Latin-1; rename it",
                   pathToText(above / pathFromText(name.toStdString())));
        above /= part;
    }
}

/// Null for a regular file, a folder, and where there is nothing.
const char* specialKind(std::filesystem::file_status status)
{
    if (std::filesystem::is_fifo(status))
        return "a pipe";
    return std::filesystem::is_other(status) ? "a device or a socket" : nullptr;
}

} // namespace

void requireReadable(const Path& path)
{
    if (path.empty())
        refuse("a file's name is empty");
    requireUtf8Name(path);
    std::error_code absent;
    if (const char* kind = specialKind(std::filesystem::status(path, absent)))
        refuse("{}: {} cannot be read, only a regular file; save its content to one", pathToText(path), kind);
}

std::string readFile(const Path& path, std::int64_t maxBytes)
{
    requireReadable(path);
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        refuse("{}: cannot be read: {}", pathToText(path), file.errorString().toStdString());
    if (file.size() > maxBytes)
        refuse("{}: the file has {} MB, and the limit is {} MB", pathToText(path), file.size() >> 20, maxBytes >> 20);
    std::string bytes(static_cast<std::size_t>(file.size()), '\0');
    if (file.read(bytes.data(), file.size()) != std::ssize(bytes))
        refuse("{}: cannot be read: {}", pathToText(path), file.errorString().toStdString());
    return bytes;
}

void requireReplaceable(const Path& path)
{
    const Path real = realPath(path);
    requireUtf8Name(real);
    // Both spellings, since a link to a pipe need not lead to any path.
    for (const Path& spelling : {path, real}) {
        std::error_code error;
        const std::filesystem::file_status status = std::filesystem::status(spelling, error);
        if (!std::filesystem::status_known(status))
            refuse("{}: cannot be written: {}", pathToText(path), error.message());
        if (const char* kind = std::filesystem::is_directory(status) ? "a folder" : specialKind(status))
            refuse("{}: cannot be written: it is {}, not a regular file; choose another name", pathToText(path), kind);
    }
}

void writeFiles(const Path& folder, const std::vector<OutputFile>& files)
{
    const auto fail = [&](std::size_t index, const std::string& cause) {
        refuse("{}: cannot be written: {}", pathToText(folder / files[index].path), cause);
    };
    std::vector<Path> paths;
    for (std::size_t index = 0; index < files.size(); ++index) {
        requireReplaceable(folder / files[index].path);
        paths.push_back(realPath(folder / files[index].path));
        if (std::ranges::count(paths, paths.back()) > 1)
            fail(index, "a link makes it the same file as another that is written with it");
    }
    std::vector<std::unique_ptr<QSaveFile>> pending;
    for (std::size_t index = 0; index < files.size(); ++index) {
        const Path& path = paths[index];
        if (std::error_code error; !std::filesystem::create_directories(path.parent_path(), error) && error)
            refuse("{}: the folder cannot be made: {}", pathToText(path.parent_path()), error.message());
        QSaveFile& file = *pending.emplace_back(std::make_unique<QSaveFile>(QString::fromStdString(pathToText(path))));
        if (!file.open(QIODevice::WriteOnly))
            fail(index, file.errorString().toStdString());
        // Qt calls a full disk an unknown error.
        const std::string& bytes = files[index].bytes;
        if (file.write(bytes.data(), std::ssize(bytes)) != std::ssize(bytes) || !file.flush())
            fail(index, std::generic_category().message(errno));
    }
    for (std::size_t index = 0; index < files.size(); ++index)
        if (!pending[index]->commit())
            fail(index, pending[index]->errorString().toStdString());
}

void writeFile(const Path& path, std::string bytes)
{
    writeFiles({}, {{path, std::move(bytes)}});
}

} // namespace binpoint
