#include "model/data/sample_file.h"

#include "model/base/audience.h"
#include "model/base/context.h"
#include "model/base/limits.h"
#include "model/data/csv.h"
#include "model/data/labels.h"
#include "model/data/logs.h"
#include "model/data/number_type.h"
#include "model/data/onnx_tensor.h"
#include "model/data/pictures.h"
#include "model/data/sounds.h"

#include <QFileInfo>
#include <fmt/ranges.h>

#include <algorithm>

namespace binpoint {
namespace {

enum class Format { Npy, Npz, OnnxTensor, Raw, Text };

const std::string labelArray = "y";

/// Raw numbers and protobuf can begin with any bytes, so they go by the file's ending.
Format formatOf(const Path& path, std::string_view bytes)
{
    const QString ending = QFileInfo(path).suffix().toLower();
    if (isNpy(bytes))
        return Format::Npy;
    if (ending == "bin" || ending == "raw")
        return Format::Raw;
    if (ending == "xlsx" || ending == "xls" || ending == "ods")
        refuse("a workbook cannot be read; save its sheet as CSV");
    if (isZip(bytes) || ending == "npz")
        return Format::Npz;
    if (ending == "npy")
        return Format::Npy;
    return ending == "pb" ? Format::OnnxTensor : Format::Text;
}

std::vector<float> rawValues(std::string_view bytes, const std::string& typeName, const WantedSamples& wanted)
{
    const std::optional<NumberType> type = NumberType::parse(typeName);
    if (!type)
        refuse("{}; state the type of its numbers {}, such as uint8, int16 or float32",
               typeName.empty() ? "a raw file does not say what it holds" : "'" + typeName + "' is no type of number",
               advice("with --raw-type", "under File > Data"));
    const std::int64_t sampleBytes = std::int64_t{wanted.size()} * type->bytes;
    if (bytes.empty() || std::ssize(bytes) % sampleBytes != 0)
        refuse("its {} bytes are no whole number of samples: input '{}' takes {} as {}, which is {} bytes",
               bytes.size(), wanted.input, describe(wanted.shape), typeName, sampleBytes);
    if (std::ssize(bytes) / type->bytes > limits::dataBytes / std::int64_t{sizeof(float)})
        refuse("its samples are past the limit of {} MB as float32; use fewer", limits::dataBytes >> 20);
    return decodeNumbers(bytes, *type);
}

/// The array for an input: by its name, else `x` or the only one, if there is no other input to mean.
std::string arrayFor(const std::string& input, std::vector<std::string> names, bool isOnlyInput)
{
    const std::string all = fmt::format("{}", fmt::join(names, "', '"));
    if (std::ranges::count(names, input) > 0)
        return input;
    std::erase(names, labelArray);
    if (isOnlyInput && std::ranges::count(names, "x") > 0)
        return "x";
    if (isOnlyInput && names.size() == 1)
        return names[0];
    refuse("it has no array for input '{0}': it holds '{1}'; name the array '{0}'{2}", input, all,
           isOnlyInput ? " or 'x', and the labels 'y'" : "");
}

std::vector<Samples> npzSamples(std::string_view bytes, const std::vector<WantedSamples>& wanted)
{
    const ZipArchive archive(bytes);
    const std::vector<std::string> names = npzNames(archive);
    std::vector<Samples> samples;
    for (const WantedSamples& input : wanted) {
        const std::string name = arrayFor(input.input, names, wanted.size() == 1);
        Array array = npzArray(archive, name);
        samples.push_back({concerning("array '" + name + "'", [&] { return fittedValues(std::move(array), input); })});
    }
    if (std::ranges::count(names, labelArray) > 0 && std::ranges::count(wanted, labelArray, &WantedSamples::input) == 0)
        samples[0].labels = labelsOf(npzArray(archive, labelArray));
    return samples;
}

/// The one array of a file, which in an archive is that of the labels.
Array parseArray(Format format, std::string_view bytes)
{
    if (format != Format::Npz)
        return format == Format::Npy ? parseNpy(bytes) : onnx_import::parseTensor(bytes);
    const ZipArchive archive(bytes);
    const std::vector<std::string> names = npzNames(archive);
    return npzArray(archive, names.size() == 1 ? names[0] : labelArray);
}

Samples parseSamples(Format format, std::string_view bytes, const WantedSamples& wanted, const std::string& rawType)
{
    if (format == Format::Text)
        return parseCsvSamples(bytes, wanted);
    if (format == Format::Raw)
        return {rawValues(bytes, rawType, wanted)};
    return {fittedValues(parseArray(format, bytes), wanted)};
}

Labels parseLabels(const Path& path, std::string_view bytes, int sampleCount, int targetSize)
{
    const Format format = formatOf(path, bytes);
    if (format == Format::Text)
        return labelsOf(parseTable(bytes), sampleCount, targetSize);
    if (format == Format::Raw)
        refuse("labels cannot be raw numbers; give them as text or as a NumPy file");
    return labelsOf(parseArray(format, bytes));
}

} // namespace

std::vector<Samples> readSampleFile(const Path& path, const std::vector<WantedSamples>& wanted,
                                    const std::string& rawType)
{
    if (std::optional<Samples> recorded = wanted.size() == 1 ? readRecordings({path}, wanted[0]) : std::nullopt) {
        std::vector<Samples> samples;
        samples.push_back(std::move(*recorded));
        return samples;
    }
    requireReadable(path);
    const bool holdsPictures = QFileInfo(path).isDir() || isPicture(path);
    const std::string bytes = holdsPictures ? std::string() : readFile(path, limits::dataBytes);
    return concerning(pathToText(path), [&] {
        const Format format = formatOf(path, bytes);
        if (!holdsPictures && format == Format::Npz)
            return npzSamples(bytes, wanted);
        if (wanted.size() > 1)
            refuse("the model has {} inputs; give one file for each, or one .npz with an array named after each",
                   wanted.size());
        std::vector<Samples> samples;
        samples.push_back(holdsPictures ? readPictures(path, wanted[0])
                                        : parseSamples(format, bytes, wanted[0], rawType));
        return samples;
    });
}

std::optional<Samples> readRecordings(const std::vector<Path>& paths, const WantedSamples& wanted)
{
    std::ranges::for_each(paths, requireReadable);
    const auto isFolder = [](const Path& path) { return QFileInfo(path).isDir(); };
    // A table beside pictures only describes them.
    const auto holdsLogs = [&](const Path& path) {
        return isFolder(path) ? picturesIn(path).empty() && !listFiles({path}, isLog).empty()
                              : paths.size() > 1 && isLog(path);
    };
    const auto reader = std::ranges::all_of(paths, holdsSound)  ? readSounds
                        : std::ranges::all_of(paths, holdsLogs) ? readLogs
                                                                : nullptr;
    if (!reader)
        return std::nullopt;
    return paths.size() > 1 ? reader(paths, wanted)
                            : concerning(pathToText(paths[0]), [&] { return reader(paths, wanted); });
}

Labels readLabelFile(const Path& path, int sampleCount, int targetSize)
{
    const std::string bytes = readFile(path, limits::dataBytes);
    return concerning(pathToText(path), [&] { return parseLabels(path, bytes, sampleCount, targetSize); });
}

} // namespace binpoint
