#include "model/data/samples.h"

#include "model/base/audience.h"
#include "model/base/limits.h"

#include <QDirIterator>
#include <fmt/ranges.h>

#include <algorithm>

namespace binpoint {
namespace {

/// The order of axes that turns one shape into the other. Among equal lengths it keeps the axes' order.
std::vector<int> orderBetween(Shape from, const Shape& to)
{
    std::vector<int> order;
    for (const int length : to) {
        const auto axis = std::ranges::find(from, length);
        order.push_back(static_cast<int>(axis - from.begin()));
        *axis = -1;
    }
    return order;
}

std::string howToFit(const Shape& array, const Shape& sample, const Shape& wanted)
{
    if (std::ranges::is_permutation(sample, wanted)) {
        std::vector<int> order = orderBetween(sample, wanted);
        std::ranges::for_each(order, [](int& axis) { ++axis; });
        return fmt::format("it fits after a transpose: x.transpose(0, {})", fmt::join(order, ", "));
    }
    if (std::ranges::is_permutation(array, wanted))
        return fmt::format("it fits as one sample after a transpose: x.transpose({})",
                           fmt::join(orderBetween(array, wanted), ", "));
    if (std::ranges::is_permutation(withoutOnes(sample), withoutOnes(wanted)))
        return "it fits after a transpose of each sample";
    if (!array.empty() && withoutOnes({array.begin(), array.end() - 1}) == withoutOnes(wanted))
        return "it fits after a transpose that moves the samples from the last axis to axis 0";
    if (wanted.size() > 1 && sample == Shape(wanted.begin() + 1, wanted.end()))
        return fmt::format("save N samples as an array of Nx{}, or, if {} is the batch size that a Keras model was "
                           "saved with, give {} 1x{}",
                           describe(wanted), wanted[0], advice("--input-shape", "File > Input shapes"),
                           describe(sample));
    return fmt::format("save N samples as an array of Nx{}", describe(wanted));
}

} // namespace

std::vector<float> fittedValues(Array array, const WantedSamples& wanted)
{
    if (array.values.empty())
        refuse("the array holds no samples");
    const Shape sample = array.shape.empty() ? Shape{} : Shape(array.shape.begin() + 1, array.shape.end());
    for (const Shape& shape : {withoutOnes(sample), withoutOnes(array.shape)})
        if (shape == withoutOnes(wanted.shape) || shape == Shape{wanted.size()})
            return std::move(array.values);
    refuse("the array is {}, but input '{}' takes samples of {}; {}", describe(array.shape), wanted.input,
           describe(wanted.shape), howToFit(array.shape, sample, wanted.shape));
}

std::vector<ListedFile> listFiles(const std::vector<Path>& paths, const std::function<bool(const Path&)>& isWanted)
{
    std::vector<ListedFile> listed;
    for (const Path& path : paths) {
        const QDir folder(path);
        if (!QFileInfo(path).isDir()) {
            listed.push_back({path, paths.size() == 1 ? "" : pathToText(path.filename())});
            continue;
        }
        QStringList names;
        for (QDirIterator files(folder.path(), QDir::Files,
                                QDirIterator::Subdirectories | QDirIterator::FollowSymlinks);
             files.hasNext();) {
            if (const QFileInfo file = files.nextFileInfo(); isWanted(file.filesystemFilePath()))
                names.push_back(folder.relativeFilePath(file.absoluteFilePath()));
            if (names.size() > limits::folderFiles)
                refuse("the folder holds more than the limit of {} files; use fewer", limits::folderFiles);
        }
        names.sort();
        for (const QString& name : names)
            listed.push_back({path / pathFromText(name.toStdString()), name.toStdString(),
                              name.contains('/') ? name.section('/', 0, 0).toStdString() : ""});
    }
    return listed;
}

std::vector<std::string> subfolderClasses(const std::vector<ListedFile>& files, std::vector<std::string>& notices)
{
    std::vector<std::string> classes;
    for (const ListedFile& file : files)
        if (!file.subfolder.empty())
            classes.push_back(file.subfolder);
    if (!classes.empty() && classes.size() < files.size())
        notices.emplace_back("some files lie outside the subfolders, so the subfolders are not taken as classes");
    return classes.size() == files.size() ? classes : std::vector<std::string>();
}

std::string fewNames(const std::vector<std::string>& names)
{
    constexpr std::size_t mostNamed = 3;
    const std::string first =
        fmt::to_string(fmt::join(std::span(names).first(std::min(names.size(), mostNamed)), ", "));
    return names.size() > mostNamed ? fmt::format("{} and {} more", first, names.size() - mostNamed) : first;
}

void requireRoomFor(std::int64_t values)
{
    if (values > limits::dataBytes / std::int64_t{sizeof(float)})
        refuse("its samples are past the limit of {} MB as float32; use fewer, or a longer hop",
               limits::dataBytes >> 20);
}

} // namespace binpoint
