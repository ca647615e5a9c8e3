#include "model/side_file/side_file.h"

#include "model/base/limits.h"
#include "model/side_file/damage.h"
#include "model/side_file/versions.h"

#include <QByteArray>
#include <QtEndian>

namespace binpoint {
namespace {

constexpr int sideFileVersion = 2;
constexpr std::int64_t mostUnpackedBytes = 2 * limits::modelBytes;

std::string firstLine(int version)
{
    return fmt::format("Binpoint calibration {}\n", version);
}

} // namespace

std::string sideFileBytes(const Calibration& calibration)
{
    const std::string tables = side_file::writeTables(calibration);
    if (std::ssize(tables) > mostUnpackedBytes)
        refuse("the calibration takes {} bytes, and a project's side file holds {} at most", tables.size(),
               mostUnpackedBytes);
    return firstLine(sideFileVersion) +
           qCompress(QByteArray::fromRawData(tables.data(), std::ssize(tables))).toStdString();
}

Calibration parseSideFile(std::string_view bytes)
{
    int version = sideFileVersion;
    while (version > 0 && !bytes.starts_with(firstLine(version)))
        --version;
    if (version == 0)
        refuse("it is not a calibration that this version of Binpoint reads");
    bytes.remove_prefix(firstLine(version).size());
    side_file::require(bytes.size() > 4 && qFromBigEndian<quint32>(bytes.data()) <= mostUnpackedBytes);
    const QByteArray unpacked = qUncompress(QByteArray::fromRawData(bytes.data(), std::ssize(bytes)));
    const std::string_view content(unpacked.data(), unpacked.size());
    Calibration calibration = version == 1 ? side_file::readVersion1(content) : side_file::readTables(content);
    side_file::requireSound(calibration);
    return calibration;
}

} // namespace binpoint
