#include "model/sim/indexing.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace binpoint {

namespace {

template <class T>
typename Simulator<T>::Kernel topKernel(op::TopK top, AxisSplit split)
{
    return [=](std::span<const T* const> in, std::span<T> out) {
        forEachLine(split, [&](int first, int line) {
            const auto at = [&](int index) { return in[0][first + index * split.inner]; };
            // NaN comes last, so that the order stays one.
            const auto rank = [&](int index) {
                const double value = top.smallest ? at(index) : -static_cast<double>(at(index));
                return std::pair(std::isnan(value) ? HUGE_VAL : value, top.lastWins ? -index : index);
            };
            std::vector<int> order = identityOrder(split.length);
            std::ranges::partial_sort(order, order.begin() + top.count, {}, rank);
            for (int k = 0; k < top.count; ++k)
                out[(line / split.inner * top.count + k) * split.inner + line % split.inner] =
                    top.givesIndices ? static_cast<T>(order[k]) : at(order[k]);
        });
    };
}

} // namespace

Taps::Taps(const Graph& graph, NodeId id)
{
    const Node& node = graph[id];
    const Shape& input = graph[node.inputs[0]].shape;
    const auto* conv = node.as<op::Conv>();
    const auto* pool = node.as<op::Pool>();
    const Window window = conv ? conv->window : pool ? pool->window : Window{};
    channels = input.back();
    groups = conv ? conv->groups : 1;
    pixels = window.empty() ? node.size() / node.shape.back() : input[0];
    sources.resize(pixels);
    std::iota(sources.begin(), sources.end(), 0);

    for (std::size_t i = 0; i < window.size(); ++i) {
        const WindowAxis& axis = window[i];
        const int length = input[i + 1];
        std::vector<int> finer;
        finer.reserve(sources.size() * node.shape[i + 1] * axis.size);
        for (int pixel = 0; pixel < pixels; ++pixel)
            for (int output = 0; output < node.shape[i + 1]; ++output)
                for (const int source : of(pixel))
                    for (int tap = 0; tap < axis.size; ++tap) {
                        const int position = output * axis.stride + tap * axis.dilation - axis.padBefore;
                        const bool real = source >= 0 && position >= 0 && position % axis.spread == 0 &&
                                          position / axis.spread < length;
                        finer.push_back(real ? source * length + position / axis.spread : -1);
                    }
        sources = std::move(finer);
        pixels *= node.shape[i + 1];
        perPixel *= axis.size;
    }
}

std::vector<int> broadcastElements(const Graph& graph, NodeId id, int operand)
{
    const Shape& source = graph[graph[id].inputs[operand]].shape;
    return source == graph[id].shape ? std::vector<int>{} : broadcastView(source, graph[id].shape).elements();
}

std::vector<int> concatOffsets(const Graph& graph, NodeId id)
{
    std::vector<int> offsets{0};
    for (const NodeId input : graph[id].inputs) {
        const AxisSplit split = splitAt(graph[input].shape, {graph[id].as<op::Concat>()->axis});
        offsets.push_back(offsets.back() + split.length * split.inner);
    }
    return offsets;
}

template <class T>
typename Simulator<T>::Kernel movingKernel(const Graph& graph, NodeId id, T padding)
{
    using Operands = std::span<const T* const>;
    const Node& node = graph[id];
    if (node.is<op::Reshape>())
        return [](Operands in, std::span<T> out) { std::copy_n(in[0], out.size(), out.begin()); };
    if (const auto view = stridedView(graph, id))
        return [elements = view->elements()](Operands in, std::span<T> out) {
            std::ranges::transform(elements, out.begin(), [&](int element) { return in[0][element]; });
        };
    if (const auto* pad = node.as<op::Pad>()) {
        StridedView inside{graph[node.inputs[0]].shape, stridesOf(node.shape)};
        inside.offset = std::inner_product(pad->before.begin(), pad->before.end(), inside.strides.begin(), 0);
        return [places = inside.elements(), padding](Operands in, std::span<T> out) {
            std::ranges::fill(out, padding);
            for (std::size_t i = 0; i < places.size(); ++i)
                out[places[i]] = in[0][i];
        };
    }
    if (const auto* gather = node.as<op::Gather>())
        return [split = splitAt(graph[node.inputs[0]].shape, {gather->axis}),
                count = graph[node.inputs[1]].size()](Operands in, std::span<T> out) {
            auto next = out.begin();
            for (int outer = 0; outer < split.outer; ++outer)
                for (int i = 0; i < count; ++i)
                    next =
                        std::copy_n(in[0] + (outer * split.length + gatherIndex(in[1][i], split.length)) * split.inner,
                                    split.inner, next);
        };
    if (const auto* top = node.as<op::TopK>())
        return topKernel<T>(*top, splitAt(graph[node.inputs[0]].shape, {top->axis}));
    return nullptr;
}

template FloatSimulator::Kernel movingKernel(const Graph&, NodeId, float);
template FixedSimulator::Kernel movingKernel(const Graph&, NodeId, std::int32_t);

} // namespace binpoint
