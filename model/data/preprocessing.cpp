#include "model/data/preprocessing.h"

#include <algorithm>
#include <cmath>
#include <fmt/ranges.h>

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

Shape alongAxis(const Shape& shape, int axis)
{
    Shape result(shape.size(), 1);
    result[axis] = shape[axis];
    return result;
}

/// The same transform with one entry for each place along an axis, if some axis will do.
InputTransform shortened(const InputTransform& byElement)
{
    const Shape& shape = byElement.shape;
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
        const int stride = stridesOf(shape)[axis];
        InputTransform along{{}, {}, stride, alongAxis(shape, axis)};
        for (int place = 0; place < shape[axis]; ++place) {
            along.offset.push_back(byElement.offset[place * stride]);
            along.gain.push_back(byElement.gain[place * stride]);
        }
        bool same = true;
        for (std::size_t i = 0; same && i < byElement.gain.size(); ++i) {
            const std::size_t place = i / stride % shape[axis];
            same = byElement.offset[i] == along.offset[place] && byElement.gain[i] == along.gain[place];
        }
        if (same)
            return along;
    }
    return byElement;
}

InputTransform followedBy(const InputTransform& first, const Normalisation& second)
{
    InputTransform both{{}, {}, 1, second.gain.shape};
    for (std::size_t i = 0; i < second.gain.values.size(); ++i) {
        const std::size_t channel = i / first.channelStride % first.gain.size();
        both.offset.push_back(first.offset[channel] + second.offset.values[i] / first.gain[channel]);
        both.gain.push_back(first.gain[channel] * second.gain.values[i]);
    }
    return shortened(both);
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
    const std::size_t count = std::max(mean.size(), deviation.size());
    // A flat input may be rows of a log, one after another.
    const bool repeats = count > 1 && withoutOnes(shape).size() == 1 && node.size() % count == 0;
    checkLength(mean, "mean", port.name, repeats ? static_cast<int>(count) : shape[axis]);
    checkLength(deviation, "standard deviation", port.name, repeats ? static_cast<int>(count) : shape[axis]);
    InputTransform transform{{},
                             {},
                             count > 1 && !repeats ? stridesOf(shape)[axis] : 1,
                             repeats     ? shape
                             : count > 1 ? alongAxis(shape, axis)
                                         : Shape{}};
    for (std::size_t channel = 0; channel < count; ++channel) {
        transform.offset.push_back(static_cast<float>(ofChannel(mean, channel) / scale));
        transform.gain.push_back(static_cast<float>(scale / ofChannel(deviation, channel)));
        if (!std::isfinite(transform.offset.back()) || !std::isnormal(transform.gain.back()))
            refuse("scale {}, mean {} and standard deviation {} are outside what float32 can compute with", scale,
                   ofChannel(mean, channel), ofChannel(deviation, channel));
    }
    return port.normalisation ? followedBy(transform, *port.normalisation) : transform;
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

std::string describe(const Preprocessing& preprocessing)
{
    return fmt::format("(raw * {} - [{}]) / [{}]", preprocessing.scale, fmt::join(preprocessing.mean, ", "),
                       fmt::join(preprocessing.deviation, ", "));
}

} // namespace binpoint
