#include "model/data/preprocessing.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

void checkLength(const std::vector<double>& list, const char* what, const std::string& input, int channels)
{
    if (list.size() != 1 && std::ssize(list) != channels)
        refuse("the {} has {} values, but input '{}' has {} channel(s); give one value, or one per channel", what,
               list.size(), input, channels);
}

double ofChannel(const std::vector<double>& list, std::size_t channel)
{
    return list[list.size() == 1 ? 0 : channel];
}

} // namespace

InputTransform inputTransform(const Preprocessing& preprocessing, const Graph& graph, int input)
{
    const auto& [scale, mean, deviation] = preprocessing;
    if (scale == 0)
        refuse("a scale of 0 would erase the samples; use 1 for no scaling");
    if (std::ranges::count(deviation, 0.0) > 0)
        refuse("the samples cannot be divided by a standard deviation of 0; use 1 for none");
    const Port& port = graph.inputs.at(input);
    const Node& node = graph[port.node];
    if (node.isIndex)
        return {};

    const Shape shape = node.shape.empty() ? Shape{1} : node.shape;
    const int axis = resolveAxis(port.channelAxis, static_cast<int>(shape.size()));
    checkLength(mean, "mean", port.name, shape[axis]);
    checkLength(deviation, "standard deviation", port.name, shape[axis]);

    const std::size_t count = std::max(mean.size(), deviation.size());
    InputTransform transform{{}, {}, count > 1 ? stridesOf(shape)[axis] : 1};
    for (std::size_t channel = 0; channel < count; ++channel) {
        transform.offset.push_back(static_cast<float>(ofChannel(mean, channel) / scale));
        transform.gain.push_back(static_cast<float>(scale / ofChannel(deviation, channel)));
        if (!std::isfinite(transform.offset.back()) || !std::isnormal(transform.gain.back()))
            refuse("scale {}, mean {} and standard deviation {} are outside what float32 can compute with", scale,
                   ofChannel(mean, channel), ofChannel(deviation, channel));
    }
    return transform;
}

Dataset preprocessed(Dataset raw, const Preprocessing& preprocessing, const Graph& graph)
{
    for (int input = 0; input < std::ssize(raw.inputs); ++input) {
        const InputTransform transform = inputTransform(preprocessing, graph, input);
        if (transform.isIdentity())
            continue;
        std::vector<float>& values = raw.inputs[input];
        for (std::size_t i = 0; i < values.size(); ++i) {
            const std::size_t channel = i / transform.channelStride % transform.gain.size();
            values[i] = (values[i] - transform.offset[channel]) * transform.gain[channel];
            if (!std::isfinite(values[i]))
                refuse("sample {} overflows float32 in preprocessing; check the scale and the standard deviation",
                       i / (values.size() / raw.count));
        }
    }
    return raw;
}

} // namespace binpoint
