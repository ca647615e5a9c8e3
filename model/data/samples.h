#pragma once

#include "model/base/context.h"
#include "model/base/error.h"
#include "model/data/dataset.h"
#include "model/graph/shape.h"

#include <functional>

/// What the readers of the data formats have in common. Their refusals leave it to loadDataset to name the file.
namespace binpoint {

/// What a model asks of the data for one of its inputs.
struct WantedSamples {
    std::string input;
    Shape shape; ///< of one sample, without the batch axis
    bool channelsFirst = false;
    int classCount = 0; ///< that the model's first output can tell apart
    int targetSize = 0; ///< how many numbers of any kind a table may give a sample as its targets; 0 for a probability
    Reading reading;
    Reading usual;
    int sampleRate = 0;         ///< 0 where the model does not say
    bool takesSpectrum = false; ///< the model begins with one, so it does take sound
    std::optional<int> callHop; ///< for a model with state: how far its input moves on in each call

    int size() const { return static_cast<int>(elementCount(shape)); }
};

struct Labels {
    std::vector<int> classes;       ///< by sample
    std::vector<std::string> names; ///< by class, where the data names them
    std::vector<float> numbers;     ///< as the data has them, classes or not
};

/// What one file or folder holds for one input.
struct Samples {
    std::vector<float> values; ///< whole samples, one after another
    Labels labels;
    std::vector<std::string> notices;
    std::vector<std::string> columns; ///< the headings of the values, if any
    bool isSequence = false;
    double secondsApart = 0;
};

/// The array's values, if it is one sample or has samples on axis 0. Axes of length 1 do not matter, and a sample may
/// be flattened. Refuses any other shape, saying so where a transpose would make it fit.
std::vector<float> fittedValues(Array array, const WantedSamples& wanted);

/// A file that was given, or that lies below a folder that was.
struct ListedFile {
    Path path;
    std::string name;      ///< for messages: relative to that folder
    std::string subfolder; ///< the first below that folder; may be empty
};

/// In the order of their relative paths, and without hidden ones. A file that was given itself is always listed.
std::vector<ListedFile> listFiles(const std::vector<Path>& paths, const std::function<bool(const Path&)>& isWanted);

/// Puts the file's name before a refusal, unless it is the only one, which the caller names.
auto inFile(const ListedFile& file, const auto& work)
{
    return file.name.empty() ? work() : concerning(file.name, work);
}

/// By file: its subfolder, if each has one. Otherwise nothing, with a notice if only some have.
std::vector<std::string> subfolderClasses(const std::vector<ListedFile>& files, std::vector<std::string>& notices);

/// "a.wav, b.wav and 3 more"
std::string fewNames(const std::vector<std::string>& names);

/// Refuses to go past the limit of data.
void requireRoomFor(std::int64_t values);

} // namespace binpoint
