#include "tests/support/awkward_graphs.h"

#include "model/compose/layers.h"

#include <cmath>
#include <functional>

namespace binpoint::test {
namespace {

using AwkwardLayer = std::function<NodeId(Builder&, NodeId)>;
using AwkwardGraphs = std::map<std::string, Graph>;

Graph graphOfOne(const Shape& input, const AwkwardLayer& layer)
{
    Builder builder;
    const NodeId x = builder.input("x", input);
    builder.setLayer("layer");
    builder.output("y", layer(builder, x));
    return std::move(builder).finish();
}

/// Its rows differ in scale.
Array wavyArray(const Shape& shape)
{
    Array array{shape};
    const std::int64_t row = elementCount(shape) / shape[0];
    for (int i = 0; i < elementCount(shape); ++i)
        array.values.push_back(std::ldexp(std::sin(static_cast<float>(i * i + 1)), -static_cast<int>(i / row % 3)));
    return array;
}

Weights wavyWeights(const Shape& kernel)
{
    return {wavyArray(kernel), wavyArray({kernel[0]}).values};
}

void addManyAxes(AwkwardGraphs& graphs)
{
    using enum op::Binary::Kind;
    const Shape shape{1, 2, 3, 2, 3, 2, 2};
    const auto add = [&](const char* name, const AwkwardLayer& layer) { graphs[name] = graphOfOne(shape, layer); };
    add("axes-transpose", [](Builder& b, NodeId x) { return b.transpose(x, {0, 6, 4, 2, 5, 3, 1}); });
    add("axes-clip", [](Builder& b, NodeId x) { return b.clamp(x, -0.3F, 0.7F); });
    add("axes-curves",
        [](Builder& b, NodeId x) { return b.unary(b.unary(x, {Curve::Kind::Gelu}), {Curve::Kind::Tanh}); });
    add("axes-concat", [](Builder& b, NodeId x) { return b.concat({x, b.product(x, x)}, 3); });
    add("axes-gather", [](Builder& b, NodeId x) { return b.gather(x, std::vector{2, 0, 0}, 4); });
    add("axes-add", [](Builder& b, NodeId x) { return b.sum(x, b.constant(wavyArray({1, 2, 1, 2, 1, 2, 1}))); });
    add("axes-broadcast", [=](Builder& b, NodeId x) { return b.broadcast(b.slice(x, 2, 1, 1), shape); });
    graphs["maximum-by-row"] = graphOfOne({1, 4, 3, 2}, [](Builder& b, NodeId x) {
        return b.binary(Maximum, x, b.constant(wavyArray({1, 4, 1, 1})));
    });
}

void addWindows(AwkwardGraphs& graphs)
{
    const auto deconvolve = [&](const char* name, int channels, int size, const WindowAxis& axis, int groups) {
        graphs[name] = graphOfOne({1, 3, 4, channels}, [&](Builder& b, NodeId x) {
            return transposedConv(b, x, wavyWeights({4, size, size, channels / groups}), {axis, axis}, groups);
        });
    };
    deconvolve("deconv-short-kernel", 2, 2, {.size = 2, .stride = 3}, 1);
    deconvolve("deconv-long-tail", 2, 3, {.size = 3, .stride = 2, .padAfter = -3}, 1);
    deconvolve("deconv-many-channels", 20, 3, {.size = 3, .stride = 2, .padAfter = -1}, 1);
    deconvolve("deconv-dilated-groups", 4, 2, {.size = 2, .stride = 2, .dilation = 3, .padBefore = 1}, 2);
    graphs["conv-groups"] = graphOfOne({1, 4, 4, 6}, [](Builder& b, NodeId x) {
        return b.conv(x, wavyWeights({6, 3, 3, 2}), Window(2), 3);
    });
    graphs["batch-of-pictures"] = graphOfOne({1, 3, 5, 5, 2}, [](Builder& b, NodeId x) {
        x = b.conv(b.reshape(x, {3, 5, 5, 2}), wavyWeights({2, 2, 2, 1}), Window(2), 2);
        return b.reshape(b.add(op::Pool{op::Pool::Kind::Max, {{2, 2}, {2, 2}}}, {x}), {1, 24});
    });
    graphs["pool-padded-by-its-size"] = graphOfOne({1, 6, 2}, [](Builder& b, NodeId x) {
        return b.add(op::Pool{op::Pool::Kind::Max, {{2, 1, 2, 2, 2}}}, {x});
    });
    graphs["resize-anywhere"] = graphOfOne({1, 5, 3}, [](Builder& b, NodeId x) {
        return b.add(op::Interpolate{1, {0, 0.3F, 0.999F, 2, 3.6F, 4}}, {x});
    });
    graphs["long-transpose"] = graphOfOne({1, 140'000}, [](Builder& b, NodeId x) {
        return b.reshape(b.transpose(b.reshape(x, {70'000, 2}), {1, 0}), {1, 140'000});
    });
}

void addScales(AwkwardGraphs& graphs)
{
    for (const Curve::Kind kind : {Curve::Kind::Sigmoid, Curve::Kind::Tanh, Curve::Kind::HardSwish})
        for (const float gain : {700.0F, 1e-5F})
            graphs[(gain > 1 ? "coarse-" : "fine-") + curveNames[kind]] = graphOfOne(
                {1, 256}, [&](Builder& b, NodeId x) { return b.unary(b.product(x, b.scalar(gain)), {kind}); });
    graphs["fine-softmax"] =
        graphOfOne({1, 8}, [](Builder& b, NodeId x) { return b.softmax(b.product(x, b.scalar(1e-8F)), 1); });
    graphs["mean-of-two"] =
        graphOfOne({1, 2, 16}, [](Builder& b, NodeId x) { return b.reduce(op::Reduce::Kind::Mean, x, {1}, false); });
    graphs["transposed-indices"] = graphOfOne({1, 2, 3}, [](Builder& b, NodeId x) {
        return b.gather(b.constant(wavyArray({7, 4})), b.transpose(x, {0, 2, 1}), 0);
    });
}

} // namespace

const std::map<std::string, Graph>& awkwardGraphs()
{
    static const AwkwardGraphs graphs = [] {
        AwkwardGraphs all;
        addManyAxes(all);
        addWindows(all);
        addScales(all);
        return all;
    }();
    return graphs;
}

} // namespace binpoint::test
