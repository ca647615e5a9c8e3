#pragma once

#include "model/compose/layers.h"
#include "model/compose/recurrent.h"
#include "model/passes/passes.h"

#include <functional>
#include <map>
#include <random>

/// Small models that between them take every path of the NNoM export.
namespace binpoint::test {

/// A Builder that names its layers and makes up their weights, the same on every machine.
class Sketch : public Builder {
public:
    Array numbers(const Shape& shape, float limit = 0.5F)
    {
        Array array{shape, std::vector<float>(elementCount(shape))};
        for (float& value : array.values)
            value = (static_cast<float>(m_random() % 2001) - 1000) / 1024 * limit;
        return array;
    }

    Sketch& named(const std::string& name)
    {
        setLayer(name);
        return *this;
    }

    NodeId start(const Shape& shape) { return named("x").input("x", shape); }
    Weights weights(const Shape& shape) { return {numbers(shape), numbers({shape[0]}).values}; }
    NodeId units(NodeId x, int count) { return dense(x, weights({count, shape(x).back()})); }
    NodeId flat(NodeId x) { return reshape(x, {1, (*this)[x].size()}); }

    NodeId filters(NodeId x, int count, WindowAxis axis = {}, int groups = 1)
    {
        return conv(x, weights({count, axis.size, axis.size, shape(x).back() / groups}), {axis, axis}, groups);
    }

    RecurrentResult cell(NodeId x, Cell::Kind kind, int count, const RecurrentOptions& options = {})
    {
        const int rows = count * (kind == Cell::Kind::Lstm ? 4 : kind == Cell::Kind::Gru ? 3 : 1);
        return recurrent(*this, x,
                         {kind, numbers({rows, shape(x).back()}), numbers({rows, count}), numbers({rows}).values,
                          numbers({rows}).values},
                         options);
    }

private:
    std::minstd_rand m_random;
};

/// Returns the model's outputs.
using Drawing = std::function<std::vector<NodeId>(Sketch&)>;

inline std::shared_ptr<const Graph> drawn(const Drawing& draw)
{
    Sketch sketch;
    int index = 0;
    for (const NodeId id : draw(sketch))
        sketch.output("y" + std::to_string(index++), id);
    return std::make_shared<const Graph>(deploy(std::move(sketch).finish()));
}

inline std::vector<NodeId> classifier(Sketch& s)
{
    NodeId x = s.start({1, 8, 8, 3});
    x = s.clamp(s.named("stem").filters(x, 4, {3, 2, 1, 0, 1}), 0);
    x = s.clamp(s.named("depthwise").filters(x, 8, {3, 1, 1, 1, 1}, 4), 0, 0.75F);
    x = s.named("pool").add(op::Pool{op::Pool::Kind::Average, {{3, 2, 1, 0, 1}, {3, 2, 1, 0, 1}}}, {x});
    x = s.named("hidden").units(s.flat(x), 12);
    x = s.named("logits").units(x, 10);
    return {s.named("softmax").softmax(x, -1), x};
}

inline std::vector<NodeId> merges(Sketch& s)
{
    const NodeId x = s.start({1, 4, 5, 3});
    const NodeId a = s.named("a").filters(x, 3);
    const NodeId b = s.named("b").filters(x, 3, {3, 1, 1, 1, 1});
    const NodeId sum = s.clamp(s.named("add").sum(a, b), 0);
    const NodeId difference = s.named("subtract").difference(x, sum);
    const NodeId gate =
        s.named("gate").unary(s.reduce(op::Reduce::Kind::Mean, a, {1, 2}, true), {Curve::Kind::Sigmoid});
    const NodeId product = s.named("multiply").product(difference, gate);
    const NodeId bent = s.named("tanh").unary(b, {Curve::Kind::Tanh});
    return {s.named("channels").concat({product, bent, s.product(sum, sum)}, 3),
            s.named("columns").concat({s.sum(bent, a), sum}, 2)};
}

inline std::vector<NodeId> activations(Sketch& s)
{
    const NodeId x = s.start({1, 7});
    std::vector<NodeId> outputs;
    for (const Curve curve :
         {Curve{Curve::Kind::Sigmoid}, Curve{Curve::Kind::Tanh}, Curve{Curve::Kind::LeakyRelu, 0.3F},
          Curve{Curve::Kind::HardSigmoid, 0.2F, 0.5F}, Curve{Curve::Kind::Elu, 1}}) {
        const NodeId sums = s.named("to" + curveNames[curve.kind]).dense(x, {s.numbers({4, 7}, 1), {}});
        outputs.push_back(s.named(curveNames[curve.kind]).unary(sums, curve));
    }
    const NodeId scaled = s.named("norm").product(x, s.constant(s.numbers({7})));
    outputs.push_back(s.clamp(s.difference(s.constant(s.numbers({7})), scaled), -0.25F, 0.5F));
    return {s.named("all").concat({outputs[0], outputs[1], outputs[3]}, 1), outputs[2], outputs[4], outputs[5]};
}

inline std::vector<NodeId> resizing(Sketch& s)
{
    NodeId x = s.start({1, 4, 5, 4});
    x = s.named("max").add(op::Pool{op::Pool::Kind::Max, {{2, 2}, {2, 2, 1, 0, 1}}}, {x});
    x = s.named("up").gather(s.gather(x, {0, 0, 1, 1}, 1), {0, 0, 0, 1, 1, 1, 2, 2, 2}, 2);
    x = s.named("grouped").filters(x, 6, {2, 1, 2, 3, 3}, 2);
    x = s.named("border").pad(x, {0, 1, -2, 0}, {0, -3, 2, 0});
    return {transposedConv(s.named("transposed"), x, s.weights({2, 3, 2, 6}), {{3, 2, 1, 0, 1}, {2, 3}})};
}

inline std::vector<NodeId> channelsFirst(Sketch& s)
{
    const NodeId x = s.start({1, 3, 4, 5});
    return {toChannelsFirst(s, s.named("conv").filters(toChannelsLast(s, x), 2, {2}))};
}

/// Means of sparse values, which are much smaller than the values.
inline std::vector<NodeId> smallMeans(Sketch& s)
{
    const NodeId x = s.start({1, 12, 12, 2});
    const NodeId sparse = s.clamp(s.named("conv").conv(x, {s.numbers({3, 1, 1, 2}), {-1, -1, -1}}, Window(2)), 0);
    return {s.named("mean").reduce(op::Reduce::Kind::Mean, sparse, {1, 2}, true),
            s.named("pool").add(op::Pool{op::Pool::Kind::Average, {{6, 6}, {6, 6}}}, {sparse})};
}

/// Two layers of one kind, behind a merge: one gives a sequence, and one runs backwards and keeps its state.
inline Drawing stacked(Cell::Kind kind)
{
    return [kind](Sketch& s) -> std::vector<NodeId> {
        const NodeId x = s.start({1, 5, 3});
        const NodeId squares = s.named("square").product(x, x);
        const RecurrentResult first = s.named("first").cell(squares, kind, 7);
        return {s.named("second").cell(first.sequence, kind, 5, {.backwards = true, .stateful = true}).last,
                first.last};
    };
}

inline std::map<std::string, Drawing> nnomModels()
{
    return {{"classifier", classifier},
            {"merges", merges},
            {"small means", smallMeans},
            {"activations", activations},
            {"resizing", resizing},
            {"channels first", channelsFirst},
            {"simple", stacked(Cell::Kind::SimpleRnn)},
            {"gru", stacked(Cell::Kind::Gru)},
            {"lstm", stacked(Cell::Kind::Lstm)}};
}

} // namespace binpoint::test
