#include "model/base/files.h"

#include "model/base/error.h"

#include <QFile>
#include <QSaveFile>

#include <cerrno>
#include <memory>

namespace binpoint {

std::string readFile(const Path& path, std::int64_t maxBytes)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        refuse("{}: cannot be read: {}", path.string(), file.errorString().toStdString());
    if (file.size() > maxBytes)
        refuse("{}: the file has {} MB, and the limit is {} MB", path.string(), file.size() >> 20, maxBytes >> 20);
    std::string bytes(static_cast<std::size_t>(file.size()), '\0');
    if (file.read(bytes.data(), file.size()) != std::ssize(bytes))
        refuse("{}: cannot be read: {}", path.string(), file.errorString().toStdString());
    return bytes;
}

void writeFiles(const Path& folder, const std::vector<OutputFile>& files)
{
    const auto fail = [](const QSaveFile& file, const std::string& cause) {
        refuse("{}: cannot be written: {}", file.fileName().toStdString(), cause);
    };
    std::vector<std::unique_ptr<QSaveFile>> pending;
    for (const OutputFile& output : files) {
        const Path path = folder / output.path;
        std::error_code error;
        if (path.has_parent_path() && !std::filesystem::create_directories(path.parent_path(), error) && error)
            refuse("{}: the folder cannot be made: {}", path.parent_path().string(), error.message());
        QSaveFile& file =
            *pending.emplace_back(std::make_unique<QSaveFile>(QString::fromStdU16String(path.u16string())));
        const qint64 size = std::ssize(output.bytes);
        if (!file.open(QIODevice::WriteOnly))
            fail(file, file.errorString().toStdString());
        // Qt calls a full disk an unknown error.
        if (file.write(output.bytes.data(), size) != size || !file.flush())
            fail(file, std::generic_category().message(errno));
    }
    for (const auto& file : pending)
        if (!file->commit())
            fail(*file, file->errorString().toStdString());
}

void writeFile(const Path& path, std::string bytes)
{
    writeFiles({}, {{path, std::move(bytes)}});
}

} // namespace binpoint
