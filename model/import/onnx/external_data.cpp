#include "model/import/onnx/external_data.h"

#include "model/base/error.h"
#include "model/base/limits.h"

#include <QDir>

namespace binpoint::onnx_import {

std::string_view ExternalData::bytes(const std::map<std::string, std::string>& entries)
{
    if (!entries.contains("location"))
        refuse("it lies in another file, but the model does not say which");
    const std::string& location = entries.at("location");
    const std::string_view whole = file(location);
    const auto number = [&](const std::string& key, std::size_t fallback) -> std::size_t {
        bool valid = true;
        const auto value =
            entries.contains(key) ? QString::fromStdString(entries.at(key)).toULongLong(&valid) : fallback;
        if (!valid)
            refuse("its {} in '{}' is no number", key, location);
        return value;
    };
    const std::size_t offset = number("offset", 0);
    const std::size_t length = number("length", whole.size() - offset);
    if (offset > whole.size() || length > whole.size() - offset)
        refuse("'{}' is cut short, or belongs to another model", location);
    return whole.substr(offset, length);
}

std::vector<Path> ExternalData::files() const
{
    std::vector<Path> paths;
    for (const auto& [path, bytes] : m_files)
        paths.push_back(path);
    return paths;
}

const std::string& ExternalData::file(const std::string& location)
{
    const QDir folder(QDir(m_folder).canonicalPath());
    const auto checkInside = [&](const QString& path) {
        const QString relative = folder.relativeFilePath(path);
        if (relative == ".." || relative.startsWith("../") || QDir::isAbsolutePath(relative))
            refuse("it lies in '{}', which leads outside the model's folder; keep the weights beside the model",
                   location);
    };
    const QFileInfo named(folder, QString::fromStdString(location));
    checkInside(named.absoluteFilePath());
    if (!named.isFile())
        refuse("it lies in '{}', which is missing; copy that file into the model's folder", location);
    checkInside(named.canonicalFilePath());

    const Path path = named.filesystemCanonicalFilePath();
    if (!m_files.contains(path)) {
        m_files[path] = readFile(path, limits::modelBytes - m_bytesRead);
        m_bytesRead += std::ssize(m_files[path]);
    }
    return m_files[path];
}

} // namespace binpoint::onnx_import
