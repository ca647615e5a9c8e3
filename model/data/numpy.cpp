#include "model/data/numpy.h"

#include "model/base/context.h"
#include "model/base/limits.h"
#include "model/data/number_type.h"

#include <QRegularExpression>
#include <QtEndian>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace binpoint {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::string_view memberEnding = ".npy";

struct Header {
    NumberType type;
    bool fortranOrder = false;
    Shape shape;
};

/// The header is a Python dictionary. This is the first group of the pattern, in the key's value.
QString entry(const QString& dictionary, const char* key, const char* pattern)
{
    const auto match = QRegularExpression(QString(R"(['"]%1['"]\s*:\s*%2)").arg(key, pattern)).match(dictionary);
    if (!match.hasMatch())
        refuse("the NumPy header is damaged: it gives no '{}'", key);
    return match.captured(1);
}

Header parseHeader(std::string_view text)
{
    const QString dictionary = QString::fromLatin1(text.data(), std::ssize(text));
    const std::string code = entry(dictionary, "descr", R"(['"]?([^'",]*))").toStdString();
    const std::optional<NumberType> type = NumberType::parse(code);
    if (!type)
        refuse("the array holds text, objects or records ('{}') rather than real numbers; save it with "
               "astype('float32')",
               code);
    Header header{*type, entry(dictionary, "fortran_order", "(True|False)") == "True"};
    const QString extents = entry(dictionary, "shape", R"(\(([^)]*)\))").remove(' ').remove('L');
    for (const QString& extent : extents.split(',', Qt::SkipEmptyParts)) {
        bool isNumber = false;
        header.shape.push_back(extent.toInt(&isNumber));
        if (!isNumber || header.shape.back() < 0)
            refuse("the NumPy header is damaged: '{}' is no length of an axis", extent.toStdString());
    }
    if (header.shape.size() > limits::rank + 1)
        refuse("the array has {} axes, and the limit is {}", header.shape.size(), limits::rank + 1);
    return header;
}

/// Removes the first bytes from the rest, and returns them.
std::string_view take(std::string_view& rest, std::size_t count)
{
    if (rest.size() < count)
        refuse("the NumPy file is cut short: {} bytes are missing", count - rest.size());
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
}

/// Likewise for the header, which must state a size within the limit.
Header takeHeader(std::string_view& rest)
{
    if (!isNpy(rest))
        refuse("this is not a NumPy array; save one with numpy.save");
    const char majorVersion = take(rest, magic.size() + 2)[magic.size()];
    const std::size_t headerSize = majorVersion == 1 ? qFromLittleEndian<quint16>(take(rest, 2).data())
                                                     : qFromLittleEndian<quint32>(take(rest, 4).data());
    Header header = parseHeader(take(rest, headerSize));
    if (elementCount(header.shape) > limits::dataBytes / std::int64_t{sizeof(float)})
        refuse("an array of {} is past the limit of {} MB as float32", describe(header.shape), limits::dataBytes >> 20);
    return header;
}

} // namespace

bool isNpy(std::string_view bytes)
{
    return bytes.starts_with(magic);
}

Array parseNpy(std::string_view bytes)
{
    const Header header = takeHeader(bytes);
    const std::int64_t count = elementCount(header.shape);
    Array array{header.shape, decodeNumbers(take(bytes, count * header.type.bytes), header.type)};
    if (!header.fortranOrder || count == 0)
        return array;
    std::ranges::reverse(array.shape);
    std::vector<int> reversed(array.shape.size());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    return transposed(array, reversed);
}

std::vector<std::string> npzNames(const ZipArchive& archive)
{
    std::vector<std::string> names;
    for (const std::string& member : archive.names())
        if (member.ends_with(memberEnding))
            names.push_back(member.substr(0, member.size() - memberEnding.size()));
    if (names.empty())
        refuse("the archive holds no NumPy arrays; save them with numpy.savez, or unpack a folder of pictures");
    return names;
}

Array npzArray(const ZipArchive& archive, const std::string& name)
{
    const std::string subject = fmt::format("array '{}'", name);
    const auto checkHeader = [&](std::string_view start) { concerning(subject, [&] { return takeHeader(start); }); };
    const std::string bytes = archive.read(name + std::string(memberEnding), limits::dataBytes, checkHeader);
    return concerning(subject, [&] { return parseNpy(bytes); });
}

Array readNpy(const Path& path)
{
    const std::string bytes = readFile(path, limits::dataBytes);
    return concerning(pathToText(path), [&] { return parseNpy(bytes); });
}

std::vector<NamedArray> readNpz(const Path& path)
{
    const std::string bytes = readFile(path, limits::dataBytes);
    return concerning(pathToText(path), [&] {
        const ZipArchive archive(bytes);
        std::vector<NamedArray> arrays;
        for (const std::string& name : npzNames(archive))
            arrays.push_back({name, npzArray(archive, name)});
        return arrays;
    });
}

std::string npyBytes(const Array& array)
{
    constexpr std::size_t preambleSize = magic.size() + 4;
    constexpr std::size_t alignment = 64;
    std::string header = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}{}), }}",
                                     fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
    header.append(alignment - 1 - (preambleSize + header.size()) % alignment, ' ').push_back('\n');

    std::string bytes(magic);
    bytes += {'\1', '\0', static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
    return bytes + header + littleEndianBytes(array.values);
}

std::string npzBytes(const std::vector<NamedArray>& arrays)
{
    std::vector<ZipMember> members;
    for (const auto& [name, array] : arrays)
        members.push_back({name + std::string(memberEnding), npyBytes(array)});
    return zipBytes(members);
}

} // namespace binpoint
