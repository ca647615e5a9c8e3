#include "app/export_record.h"

#include <QCryptographicHash>
#include <QFile>

namespace binpoint::ui {
namespace {

QString stampOf(const Project& project, const ExportSettings& settings, const Path& file, QByteArrayView bytes)
{
    constexpr int digits = 16;
    QCryptographicHash hash(QCryptographicHash::Sha256);
    hash.addData(
        QByteArrayView(fmt::format("{}\n{}\n{}\n", pathToText(project.modelPath),
                                   exportFormatNames[settings.options.format], pathToText(settings.folder / file))));
    hash.addData(bytes);
    return hash.result().toHex().left(digits);
}

} // namespace

std::vector<Path> ExportRecord::strangers(const Project& project, const std::vector<OutputFile>& files) const
{
    const ExportSettings settings = ExportSettings::of(project);
    std::vector<Path> found;
    for (const OutputFile& file : files) {
        QFile old(settings.folder / file.path);
        if (!old.exists())
            continue;
        const QByteArray bytes = old.open(QFile::ReadOnly) ? old.readAll() : QByteArray();
        if (bytes != QByteArrayView(file.bytes) && !m_stamps.contains(stampOf(project, settings, file.path, bytes)))
            found.push_back(settings.folder / file.path);
    }
    return found;
}

void ExportRecord::add(const Project& project, const std::vector<OutputFile>& files)
{
    constexpr int mostStamps = 2000;
    const ExportSettings settings = ExportSettings::of(project);
    for (const OutputFile& file : files)
        m_stamps.prepend(stampOf(project, settings, file.path, QByteArrayView(file.bytes)));
    m_stamps.removeDuplicates();
    m_stamps = m_stamps.mid(0, mostStamps);
}

} // namespace binpoint::ui
