#pragma once

#include "model/base/error.h"
#include "model/base/files.h"
#include "model/graph/graph.h"

#include <span>

namespace binpoint {

/// Samples for every input of one model.
struct Dataset {
    int count = 0;
    std::vector<std::vector<float>> inputs; ///< by model input: `count` samples in a row, in the model's own layout
    std::vector<int> labels;                ///< a class for each sample, or none
    std::vector<std::string> classNames;    ///< by class, where the data names them
    Problems notices;
    std::vector<std::string> columns; ///< the headings of the values, where the data is a table with a header
    /// What the first output should be, where the data says: `count` times its values, or a class for each place.
    std::vector<float> targets;
    bool isSequence = false; ///< the samples are successive windows of one recording
    double secondsApart = 0; ///< from one of those to the next, if it is sound

    std::span<const float> sample(int input, int index) const
    {
        const std::size_t size = inputs[input].size() / count;
        return {inputs[input].data() + index * size, size};
    }
};

/// How recordings and logs become samples.
struct Reading {
    std::optional<int> hop;           ///< rows, or samples of sound, from one window to the next
    std::vector<std::string> columns; ///< the input's channels, by their headings
    std::vector<std::string> targetColumns;

    bool operator==(const Reading&) const = default;
};

/// Where samples come from.
struct DataSource {
    std::vector<Path> paths; ///< one that holds every input, or one per input in the model's order
    Path labels;             ///< may be empty
    std::string rawType;     ///< the element type of a raw .bin file, as NumPy names it
    Reading reading;
    Reading usual; ///< the project's own, which serves where `reading` is silent and the data has use for it

    bool operator==(const DataSource&) const = default;
};

/// Raw samples, before preprocessing. Refuses data that does not fit the graph's inputs or is not finite, naming the
/// file and the sample. Arrays in an .npz go by input name, else `x` is the input; `y` holds the labels or
/// targets. Labels that are names go by the given class names, if there are any, and else by their sorted order.
/// With a front end, the samples are those of its input.
Dataset loadDataset(const DataSource& source, const Graph& graph, const std::vector<std::string>& classNames = {},
                    const Graph* frontEnd = nullptr);

} // namespace binpoint
