#include "model/data/pictures.h"

#include "model/base/limits.h"
#include "model/data/labels.h"

#include <QDirIterator>
#include <QImage>
#include <QImageReader>

#include <algorithm>

namespace binpoint {
namespace {

struct PictureLayout {
    QSize size;
    int channels = 1;
    bool channelsFirst = false;
};

/// A flat input says nothing of width and height, so the first picture has to.
PictureLayout layoutFor(const WantedSamples& wanted, QSize first)
{
    const Shape& shape = wanted.shape;
    const auto isChannelCount = [](std::int64_t count) { return count == 1 || count == 3 || count == 4; };
    if (shape.size() == 3 && isChannelCount(shape[0]) && (wanted.channelsFirst || !isChannelCount(shape[2])))
        return {{shape[2], shape[1]}, shape[0], true};
    if (shape.size() == 3 && isChannelCount(shape[2]))
        return {{shape[1], shape[0]}, shape[2]};
    if (shape.size() == 2)
        return {{shape[1], shape[0]}};
    const int pixels = first.width() * first.height();
    if (shape.size() == 1 && shape[0] % pixels == 0 && isChannelCount(shape[0] / pixels))
        return {first, shape[0] / pixels};
    refuse("input '{}' takes samples of {}, which a picture of {}x{} cannot fill; give the samples as a NumPy file",
           wanted.input, describe(shape), first.width(), first.height());
}

QImage readPicture(const QDir& folder, const QString& name)
{
    QImageReader reader(folder.filePath(name));
    reader.setDecideFormatFromContent(true);
    reader.setAutoTransform(true);
    if (const QSize size = reader.size(); std::int64_t{size.width()} * size.height() > limits::picturePixels)
        refuse("the picture {} has {}x{} pixels, and the limit is {} million", name.toStdString(), size.width(),
               size.height(), limits::picturePixels / 1'000'000);
    QImageReader::setAllocationLimit(0); // Qt's own limit is below a phone's photographs
    QImage picture = reader.read();
    if (picture.isNull())
        refuse("the picture {} cannot be read: {}", name.toStdString(), reader.errorString().toStdString());
    return picture;
}

void appendPixels(const QImage& picture, const PictureLayout& layout, std::vector<float>& values)
{
    const QImage fitted =
        picture.scaled(layout.size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation).convertedTo(QImage::Format_ARGB32);
    const int pixels = fitted.width() * fitted.height();
    const std::size_t start = values.size();
    values.resize(start + static_cast<std::size_t>(pixels) * layout.channels);
    for (int i = 0; i < pixels; ++i) {
        const QRgb pixel = fitted.pixel(i % fitted.width(), i / fitted.width());
        // ITU-R 601, as Pillow and OpenCV make grey.
        const int grey = (299 * qRed(pixel) + 587 * qGreen(pixel) + 114 * qBlue(pixel) + 500) / 1000;
        const int colours[] = {layout.channels == 1 ? grey : qRed(pixel), qGreen(pixel), qBlue(pixel), qAlpha(pixel)};
        for (int c = 0; c < layout.channels; ++c)
            values[start + (layout.channelsFirst ? c * pixels + i : i * layout.channels + c)] =
                static_cast<float>(colours[c]);
    }
}

/// Relative to the folder.
QStringList picturesBelow(const QDir& folder)
{
    QStringList names;
    for (const Path& picture : picturesIn(folder.filesystemPath()))
        names.push_back(folder.relativeFilePath(QFileInfo(picture).absoluteFilePath()));
    if (names.empty())
        refuse("the folder holds no PNG, JPEG or BMP pictures, WAV files or CSV logs");
    names.sort();
    return names;
}

void addLabels(const QStringList& names, Samples& samples)
{
    std::vector<std::string> subfolders;
    for (const QString& name : names)
        if (name.contains('/'))
            subfolders.push_back(name.section('/', 0, 0).toStdString());
    if (std::ssize(subfolders) == names.size())
        samples.labels = labelsOf(subfolders);
    else if (!subfolders.empty())
        samples.notices.push_back(
            "some pictures lie outside the subfolders, so the subfolders are not taken as classes");
}

} // namespace

bool isPicture(const Path& path)
{
    return QStringList{"png", "jpg", "jpeg", "bmp"}.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive);
}

std::vector<Path> picturesIn(const Path& folder)
{
    std::vector<Path> pictures;
    QDirIterator files(QDir(folder).path(), QDir::Files, QDirIterator::Subdirectories | QDirIterator::FollowSymlinks);
    while (files.hasNext())
        if (Path file = files.nextFileInfo().filesystemFilePath(); isPicture(file))
            pictures.push_back(std::move(file));
    return pictures;
}

Samples readPictures(const Path& path, const WantedSamples& wanted)
{
    const QFileInfo given(path);
    const QDir folder(given.isDir() ? given.absoluteFilePath() : given.absolutePath());
    const QStringList names = given.isDir() ? picturesBelow(folder) : QStringList{given.fileName()};
    if (names.size() * wanted.size() * std::int64_t{sizeof(float)} > limits::dataBytes)
        refuse("{} pictures of {} are past the limit of {} MB; use fewer", names.size(), describe(wanted.shape),
               limits::dataBytes >> 20);

    const PictureLayout layout = layoutFor(wanted, readPicture(folder, names[0]).size());
    Samples samples;
    samples.values.reserve(names.size() * wanted.size());
    int resized = 0;
    for (const QString& name : names) {
        const QImage picture = readPicture(folder, name);
        resized += picture.size() != layout.size;
        appendPixels(picture, layout, samples.values);
    }
    if (resized > 0)
        samples.notices.push_back(fmt::format("{} picture(s) were stretched to the input's {}x{} pixels", resized,
                                              layout.size.width(), layout.size.height()));
    addLabels(names, samples);
    return samples;
}

} // namespace binpoint
