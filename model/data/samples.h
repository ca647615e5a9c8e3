#pragma once

#include "model/base/error.h"
#include "model/graph/shape.h"

/// What the readers of the data formats have in common. Their refusals leave it to loadDataset to name the file.
namespace binpoint {

/// What a model asks of the data for one of its inputs.
struct WantedSamples {
    std::string input;
    Shape shape; ///< of one sample, without the batch axis
    bool channelsFirst = false;
    int classCount = 0; ///< that the model's first output can tell apart
    int targetSize = 0; ///< how many numbers of any kind a table may give a sample as its targets; 0 for a probability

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
};

/// The array's values, if it is one sample or has samples on axis 0. Axes of length 1 do not matter, and a sample may
/// be flattened. Refuses any other shape, saying so where a transpose would make it fit.
std::vector<float> fittedValues(Array array, const WantedSamples& wanted);

} // namespace binpoint
