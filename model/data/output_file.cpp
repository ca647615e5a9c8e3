#include "model/data/output_file.h"

#include "model/data/number_text.h"
#include "model/data/numpy.h"
#include <fmt/format.h>

namespace binpoint {

std::string csvCell(std::string text)
{
    if (text.find_first_of("=+-@\t\r") == 0)
        text.insert(0, "'");
    if (text.find_first_of(",;\"\t\r\n") == std::string::npos)
        return text;
    std::string quoted = "\"";
    for (const char character : text)
        quoted.append(character == '"' ? 2 : 1, character);
    return quoted + '"';
}

std::string csvBytes(const std::vector<NamedArray>& arrays)
{
    const int count = arrays.at(0).array.shape.at(0);
    const auto width = [&](const Array& array) { return array.values.size() / std::max(count, 1); };
    std::string text;
    if (arrays.size() > 1) {
        for (const auto& [name, array] : arrays)
            for (std::size_t i = 0; i < width(array); ++i)
                text += csvCell(fmt::format("{}[{}]", name, i)) + ',';
        text.replace(text.size() - 1, 1, "\n");
    }
    for (int sample = 0; sample < count; ++sample) {
        for (const auto& [name, array] : arrays)
            for (std::size_t i = 0; i < width(array); ++i)
                text += exactText(array.values[sample * width(array) + i]) + ',';
        text.back() = '\n';
    }
    return text;
}

std::string outputFileBytes(const Path& path, const Graph& graph, std::vector<Array> outputs)
{
    if (path.extension() == ".npy")
        return npyBytes(outputs.front());
    std::vector<NamedArray> named;
    for (Array& array : outputs)
        named.push_back({graph.outputs[named.size()].name, std::move(array)});
    return path.extension() == ".csv" ? csvBytes(named) : npzBytes(named);
}

} // namespace binpoint
