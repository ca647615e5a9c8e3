#include "tests/support/random_graph.h"

#include "model/compose/layers.h"
#include "model/compose/recurrent.h"
#include "model/compose/spectra.h"
#include "tests/support/dice.h"

#include <algorithm>
#include <cmath>

namespace binpoint::test {
namespace {

constexpr int vocabulary = 7;

/// Grows a graph whose tensors are all [1, spatial..., channels].
class Grower {
public:
    explicit Grower(unsigned seed) : m_dice(seed) {}

    Graph run() &&
    {
        using Layer = NodeId (Grower::*)(NodeId);
        constexpr std::array<Layer, 18> layers{
            &Grower::conv,      &Grower::conv,      &Grower::conv,  &Grower::depthwise,  &Grower::depthwise,
            &Grower::pointwise, &Grower::pointwise, &Grower::dense, &Grower::transposed, &Grower::pool,
            &Grower::merge,     &Grower::merge,     &Grower::curve, &Grower::alongAxis,  &Grower::move,
            &Grower::join,      &Grower::attend,    &Grower::recur};
        NodeId x = firstTensor();
        const int count = m_dice.between(2, 6);
        for (int i = 0; i < count; ++i) {
            m_builder.setLayer("layer" + std::to_string(i));
            x = (this->*layers[m_dice.between(0, layers.size() - 1)])(x);
            if (m_dice.oneIn(2))
                x = m_builder.clamp(x, m_dice.oneIn(5) ? -0.5F : 0, m_dice.oneIn(3) ? 1.5F : unbounded);
            if (i + 1 < count && m_dice.oneIn(10))
                m_builder.output("side" + std::to_string(i), x);
        }
        if (m_dice.oneIn(3)) {
            m_builder.setLayer("head");
            x = dense(m_builder.reshape(toChannelsFirst(m_builder, x), {1, m_builder[x].size()}));
            x = m_dice.oneIn(2) ? m_builder.softmax(x, -1) : x;
        }
        m_builder.output("y", x);
        return std::move(m_builder).finish();
    }

    Graph runExtreme() &&
    {
        const NodeId x = chainOf(
            {&Grower::scaledFar, &Grower::dividedByTiny, &Grower::lopsided, &Grower::masked, &Grower::masked}, 2);
        m_builder.output("y", x);
        return std::move(m_builder).finish();
    }

    Graph runBadlyScaled() &&
    {
        const NodeId x = chainOf(
            {&Grower::inOtherUnits, &Grower::offsetFar, &Grower::logOfPower, &Grower::pointwise, &Grower::merge}, 4);
        m_builder.setLayer("last");
        m_builder.output("y", x);
        m_builder.output("small", timesTwoToThe(sibling(x), -m_dice.between(0, 20)));
        return std::move(m_builder).finish();
    }

    Graph runStreaming() &&
    {
        constexpr std::array layers{&Grower::cached,   &Grower::cached,    &Grower::cached,
                                    &Grower::smoothed, &Grower::pointwise, &Grower::merge};
        m_builder.setLayer("first");
        NodeId x = m_builder.input("x", {1, m_dice.between(1, 3), someChannels()});
        for (int i = m_dice.between(1, 4); i > 0; --i) {
            m_builder.setLayer("layer" + std::to_string(i));
            x = (this->*layers[m_dice.between(0, layers.size() - 1)])(x);
        }
        m_builder.output("y", x);
        m_builder.setLayer("best");
        const int axis = someAxis(x);
        if (m_dice.oneIn(2))
            m_builder.output("best", m_builder.add(op::TopK{axis, m_dice.between(1, m_builder.shape(x)[axis]),
                                                            !m_dice.oneIn(3), m_dice.oneIn(3), m_dice.oneIn(3)},
                                                   {x}));
        return std::move(m_builder).finish();
    }

    Graph runOverTime(bool fromSound) &&
    {
        constexpr std::array layers{&Grower::conv,      &Grower::conv,  &Grower::depthwise, &Grower::pointwise,
                                    &Grower::pool,      &Grower::merge, &Grower::curve,     &Grower::dense,
                                    &Grower::alongAxis, &Grower::join};
        m_builder.setLayer("first");
        Shape shape{1, m_dice.between(12, 40), someChannels()};
        if (m_dice.oneIn(3))
            shape.push_back(m_dice.between(1, 4));
        NodeId x = fromSound ? spectrum() : m_builder.input("x", shape);
        for (int i = m_dice.between(fromSound ? 0 : 1, fromSound ? 2 : 5); i > 0; --i) {
            m_builder.setLayer("layer" + std::to_string(i));
            x = (this->*layers[m_dice.between(0, layers.size() - 1)])(x);
        }
        m_builder.output("y", x);
        return std::move(m_builder).finish();
    }

    Graph runTall() &&
    {
        constexpr std::array layers{&Grower::conv,      &Grower::conv,  &Grower::depthwise, &Grower::depthwise,
                                    &Grower::pointwise, &Grower::pool,  &Grower::residual,  &Grower::residual,
                                    &Grower::merge,     &Grower::curve, &Grower::join,      &Grower::alongAxis,
                                    &Grower::move};
        m_builder.setLayer("first");
        const Shape shape{1, m_dice.between(8, 26), m_dice.between(2, 9), m_dice.between(1, 4)};
        NodeId x = m_dice.oneIn(4) ? toChannelsLast(m_builder, m_builder.input("x", {1, shape[3], shape[1], shape[2]}))
                                   : m_builder.input("x", shape);
        x = conv(x);
        for (int i = m_dice.between(2, 6); i > 0; --i) {
            if (m_dice.oneIn(12))
                m_builder.output("side" + std::to_string(i), x);
            m_builder.setLayer("layer" + std::to_string(i));
            x = (this->*layers[m_dice.between(0, layers.size() - 1)])(x);
            x = m_dice.oneIn(2) ? m_builder.clamp(x, 0) : x;
        }
        m_builder.setLayer("last");
        m_builder.output("y", m_dice.oneIn(3) ? x : pointwise(pool(x)));
        return std::move(m_builder).finish();
    }

private:
    NodeId chainOf(const std::array<NodeId (Grower::*)(NodeId), 5>& layers, int most)
    {
        NodeId x = firstTensor();
        for (int i = m_dice.between(1, most); i > 0; --i) {
            m_builder.setLayer("layer" + std::to_string(i));
            x = (this->*layers[m_dice.between(0, static_cast<int>(layers.size()) - 1)])(x);
        }
        return x;
    }

    NodeId spectrum()
    {
        op::Spectrum spectrum{.hop = 4 * m_dice.between(1, 3)};
        spectrum.length = m_dice.oneIn(2) ? 8 << m_dice.between(0, 4) : m_dice.between(6, 100);
        const int frame = m_dice.between(spectrum.length / 2 + 1, spectrum.length);
        spectrum.window = namedWindow(m_dice.oneIn(2) ? "hann" : "hamming", frame, true);
        spectrum.padBefore = m_dice.oneIn(2) ? frame / 2 : 0;
        spectrum.padAfter = m_dice.oneIn(2) ? frame / 2 : 0;
        spectrum.border = static_cast<op::Spectrum::Border>(m_dice.between(0, 2));
        spectrum.kind = static_cast<op::Spectrum::Kind>(m_dice.between(0, 2));
        spectrum.emphasis = m_dice.oneIn(3) ? 0.97F : 0;
        spectrum.emphasisSpansFrames =
            spectrum.emphasis != 0 && spectrum.border == op::Spectrum::Border::Zeros && m_dice.oneIn(2);
        spectrum.removesMean = !spectrum.emphasisSpansFrames && m_dice.oneIn(3);
        if (spectrum.kind != op::Spectrum::Kind::Complex) {
            if (m_dice.oneIn(2))
                spectrum.bands =
                    melWeights({m_dice.between(2, 9), 20, 4000, 8000.0 / spectrum.length}, spectrum.bins());
            (m_dice.oneIn(2) ? spectrum.offset : spectrum.floor) = std::ldexp(1.0F, -m_dice.between(4, 30));
            spectrum.logGain = m_dice.oneIn(3) ? 0 : m_dice.oneIn(2) ? 1 : 4.3F;
            spectrum.takesRoot = !spectrum.takesLog() && m_dice.oneIn(2);
        }
        const NodeId sound = m_builder.input("x", {1, frame + m_dice.between(60, 160)});
        m_builder.setLayer("spectrum");
        const NodeId x = m_builder.add(spectrum, {sound});
        markFrontEnd(m_builder, sound);
        return x;
    }

    int channels(NodeId x) const { return m_builder.shape(x).back(); }
    int someChannels() { return m_dice.oneIn(2) ? 4 * m_dice.between(1, 5) : m_dice.between(1, 11); }
    int someAxis(NodeId x) { return m_dice.between(1, m_builder.rank(x) - 1); }

    NodeId firstTensor()
    {
        m_builder.setLayer("first");
        if (m_dice.oneIn(12)) {
            const NodeId words = m_builder.input("x", {1, m_dice.between(2, 6)});
            return m_builder.gather(m_builder.constant(m_dice.array({vocabulary, someChannels()})), words, 0);
        }
        Shape shape{1};
        const int spatial = m_dice.oneIn(10) ? 3 : m_dice.oneIn(3) ? 1 : 2;
        for (int axis = 0; axis < spatial; ++axis)
            shape.push_back(m_dice.between(1, spatial == 3 ? 4 : 9));
        shape.insert(shape.begin() + 1, someChannels());
        if (m_dice.oneIn(3))
            return toChannelsLast(m_builder, m_builder.input("x", shape));
        std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
        const NodeId x = m_builder.input("x", shape);
        return m_dice.oneIn(8) ? m_builder.sum(x, m_builder.input("other", shape)) : x;
    }

    Window window(NodeId x, bool dilates)
    {
        const Shape shape = m_builder.shape(x);
        const bool usual = m_dice.oneIn(2);
        Window result;
        for (int i = 1; i + 1 < std::ssize(shape); ++i) {
            WindowAxis axis{usual ? 3 : m_dice.between(1, 4), m_dice.oneIn(3) ? 2 : 1,
                            dilates && !usual && m_dice.oneIn(4) ? 2 : 1};
            if (usual || m_dice.oneIn(2) || axis.outputLength(shape[i]) < 1)
                padSame(axis, shape[i]);
            result.push_back(axis);
        }
        return result;
    }

    Weights weights(int outputs, const Window& window, int inputs)
    {
        Shape shape{outputs};
        for (const WindowAxis& axis : window)
            shape.push_back(axis.size);
        shape.push_back(inputs);
        const int depth = static_cast<int>(elementCount(shape)) / outputs;
        Weights result{m_dice.array(shape, 1.5F / std::sqrt(static_cast<float>(depth))),
                       m_dice.array({outputs}, 0.3F).values};
        for (int output = 0; output < outputs; ++output) {
            const float scale = m_dice.oneIn(20) ? 0 : m_dice.oneIn(3) ? 0.2F : 1;
            for (int k = 0; k < depth; ++k)
                result.kernel.values[output * depth + k] *= scale;
        }
        return result;
    }

    NodeId convolve(NodeId x, const Window& window, int outputs, int groups)
    {
        return m_builder.conv(x, weights(outputs, window, channels(x) / groups), window, groups);
    }

    NodeId conv(NodeId x)
    {
        const int groups = channels(x) % 2 == 0 && m_dice.oneIn(5) ? 2 : 1;
        const Window taps = window(x, true);
        return convolve(x, taps, groups * someChannels(), groups);
    }

    NodeId depthwise(NodeId x)
    {
        const Window taps = window(x, true);
        return convolve(x, taps, channels(x) * (m_dice.oneIn(6) ? 2 : 1), channels(x));
    }

    NodeId pointwise(NodeId x)
    {
        const Window taps(m_builder.rank(x) - 2, {1, m_dice.oneIn(5) ? 2 : 1});
        return convolve(x, taps, someChannels(), 1);
    }

    NodeId dense(NodeId x) { return m_builder.dense(x, weights(someChannels(), {}, channels(x))); }

    NodeId transposed(NodeId x)
    {
        if (m_builder[x].size() > 600)
            return pool(x);
        const Window taps(m_builder.rank(x) - 2,
                          {m_dice.between(2, 3), 2, 1, m_dice.between(0, 1), m_dice.between(-1, 0)});
        return transposedConv(m_builder, x, weights(someChannels(), taps, channels(x)), taps);
    }

    NodeId pool(NodeId x)
    {
        return m_builder.add(op::Pool{static_cast<op::Pool::Kind>(m_dice.between(0, 1)), window(x, false)}, {x});
    }

    /// An inverted bottleneck, whose shortcut is a layer too if it strides.
    NodeId residual(NodeId x)
    {
        const int stride = m_dice.oneIn(3) ? 2 : 1;
        Window taps(2, {m_dice.oneIn(4) ? 5 : 3, stride});
        for (const int axis : {0, 1})
            padSame(taps[axis], m_builder.shape(x)[axis + 1]);
        const NodeId wide = m_builder.clamp(convolve(x, Window(2), 3 * someChannels(), 1), 0);
        const NodeId mixed = m_builder.clamp(convolve(wide, taps, channels(wide), channels(wide)), 0);
        const NodeId narrow = convolve(mixed, Window(2), channels(x), 1);
        return m_builder.sum(narrow, stride == 1 ? x : convolve(x, Window(2, {1, stride}), channels(x), 1));
    }

    NodeId sibling(NodeId x) { return m_builder.dense(x, weights(channels(x), {}, channels(x))); }

    NodeId merge(NodeId x)
    {
        const auto kind = m_dice.oneIn(3) ? op::Binary::Kind::Add : static_cast<op::Binary::Kind>(m_dice.between(0, 7));
        NodeId other = m_dice.oneIn(4) ? m_builder.constant(m_dice.array({channels(x)})) : sibling(x);
        if (m_dice.oneIn(4) && !m_builder.isConstant(other))
            other = m_builder.reduce(op::Reduce::Kind::Mean, other, {someAxis(x)}, true);
        if (kind == op::Binary::Kind::Divide)
            other = m_builder.clamp(other, 0.25F);
        return m_dice.oneIn(2) || kind == op::Binary::Kind::Divide ? m_builder.binary(kind, x, other)
                                                                   : m_builder.binary(kind, other, x);
    }

    NodeId curve(NodeId x)
    {
        const auto kind = static_cast<Curve::Kind>(m_dice.between(1, static_cast<int>(Curve::Kind::Cos)));
        if (kind >= Curve::Kind::Exp && kind <= Curve::Kind::Power)
            x = m_builder.clamp(x, 0.25F, 3);
        return m_builder.unary(x, {kind, 0.3F, 0.5F});
    }

    NodeId alongAxis(NodeId x)
    {
        const int axis = someAxis(x);
        switch (m_dice.between(0, 2)) {
        case 0:
            return m_builder.reduce(static_cast<op::Reduce::Kind>(m_dice.between(0, 3)), x, {axis, someAxis(x)}, true);
        case 1:
            return m_builder.softmax(x, axis);
        default:
            return normalization(m_builder, x, {axis}, 1e-2F, !m_dice.oneIn(3),
                                 m_builder.constant(m_dice.array({channels(x)})));
        }
    }

    NodeId move(NodeId x)
    {
        const int axis = someAxis(x);
        Shape shape = m_builder.shape(x);
        const int length = shape[axis];
        std::vector<int> amounts(shape.size());
        amounts[axis] = 1;
        std::vector<int> order = identityOrder(m_builder.rank(x));
        std::swap(order[axis], order.back());
        switch (m_dice.between(0, 5)) {
        case 0:
            return m_builder.transpose(x, order);
        case 1:
            return m_dice.oneIn(2) ? m_builder.slice(x, axis, length - 1, length, -1)
                                   : m_builder.slice(x, axis, 0, (length + 1) / 2, 2);
        case 2:
            return m_builder.pad(x, amounts, amounts, m_dice.oneIn(2) ? 0 : -0.7F);
        case 3:
            return padWithBorder(m_builder, x, amounts, amounts, Border::Reflect);
        case 4:
            return m_builder.broadcast(m_builder.slice(x, axis, 0, 1), shape);
        default:
            break;
        }
        const auto last = static_cast<float>(length - 1);
        return m_builder.add(op::Interpolate{axis, {0, last / 3, last * 0.8F, last}}, {x});
    }

    NodeId join(NodeId x) { return m_builder.concat({x, sibling(x)}, someAxis(x)); }

    NodeId attend(NodeId x)
    {
        std::vector<int> order = identityOrder(m_builder.rank(x));
        std::swap(order[order.size() - 2], order.back());
        return m_builder.matMul(m_builder.softmax(m_builder.matMul(x, m_builder.transpose(sibling(x), order)), -1), x);
    }

    NodeId recur(NodeId x)
    {
        const Shape shape = m_builder.shape(x);
        const int features = m_builder[x].size() / shape[1];
        const int units = m_dice.between(2, 8);
        const auto kind = static_cast<Cell::Kind>(m_dice.between(0, 2));
        const int rows = units * std::array{1, 3, 4}[static_cast<int>(kind)];
        const Weights input = weights(rows, {}, features);
        const Weights state = weights(rows, {}, units);
        const Cell cell{kind, input.kernel, state.kernel, input.bias, state.bias, {}, m_dice.oneIn(2)};
        const RecurrentResult result = recurrent(m_builder, m_builder.reshape(x, {1, shape[1], features}), cell,
                                                 {m_dice.oneIn(3), m_dice.oneIn(4)});
        return m_dice.oneIn(2) ? result.sequence : m_builder.reshape(result.last, {1, 1, units});
    }

    /// Past frames beside the new ones, in either order, and read in any of the ways that streaming models do.
    NodeId cached(NodeId x)
    {
        const int axis = m_dice.oneIn(5) ? 2 : 1;
        Shape shape = m_builder.shape(x);
        const int fresh = shape[axis];
        const int kept = shape[axis] = m_dice.between(1, 7);
        const NodeId state = m_builder.add(op::CallState{shape}, {});
        const bool newestFirst = m_dice.oneIn(5);
        const NodeId frames = m_builder.concat(newestFirst ? std::vector{x, state} : std::vector{state, x}, axis);
        m_builder.setNext(state, m_builder.slice(frames, axis, newestFirst ? 0 : fresh, kept));
        if (m_dice.oneIn(8))
            m_builder.output("frames" + std::to_string(state), frames);
        if (axis == 2 || m_dice.oneIn(6))
            return dense(frames);
        const NodeId y = m_dice.oneIn(2) ? convolve(frames, {{kept + 1}}, channels(x), channels(x))
                                         : convolve(frames, {{kept + 1}}, someChannels(), 1);
        if (m_dice.oneIn(4))
            return m_builder.concat({y, m_builder.slice(frames, 1, m_dice.between(0, kept), fresh)}, -1);
        return m_dice.oneIn(4) ? m_builder.sum(y, m_builder.dense(m_builder.slice(state, 1, 0, 1),
                                                                  weights(channels(y), {}, channels(x))))
                               : y;
    }

    NodeId smoothed(NodeId x)
    {
        const NodeId state = m_builder.add(op::CallState{m_builder.shape(x)}, {});
        const NodeId next = m_builder.sum(m_builder.product(state, m_builder.scalar(0.9F)), x);
        m_builder.setNext(state, next);
        return m_dice.oneIn(2) ? next : m_builder.difference(x, state);
    }

    NodeId timesTwoToThe(NodeId x, int exponent)
    {
        return m_builder.product(x, m_builder.scalar(std::ldexp(1.0F, exponent)));
    }

    /// Each channel gets a scale of its own, and loses it again behind a curve.
    NodeId inOtherUnits(NodeId x)
    {
        Array there{{channels(x)}};
        Array back = there;
        for (int channel = 0; channel < channels(x); ++channel) {
            there.values.push_back(std::ldexp(1.0F, m_dice.between(-12, 12)));
            back.values.push_back(1 / there.values.back());
        }
        x = m_builder.unary(m_builder.product(x, m_builder.constant(there)), {Curve::Kind::LeakyRelu, 0.5F});
        return m_builder.product(x, m_builder.constant(back));
    }

    NodeId offsetFar(NodeId x)
    {
        const NodeId offset = m_builder.scalar(std::ldexp(1.0F, m_dice.between(4, 12)));
        return m_builder.difference(m_builder.unary(m_builder.sum(x, offset), {Curve::Kind::LeakyRelu, 0.5F}), offset);
    }

    NodeId logOfPower(NodeId x)
    {
        const NodeId floor = m_builder.scalar(std::ldexp(1.0F, -m_dice.between(6, 24)));
        return m_builder.unary(m_builder.sum(m_builder.product(x, x), floor), {Curve::Kind::Log});
    }

    /// Every tensor fits float32, but the weights times a neighbouring scale need not.
    NodeId scaledFar(NodeId x)
    {
        const int sign = m_dice.oneIn(2) ? 1 : -1;
        const int inWeights = sign * m_dice.between(40, 90);
        const int after = sign * m_dice.between(40, 90);
        x = m_builder.clamp(timesTwoToThe(x, -sign * 100), -0x1p120F);
        x = m_builder.dense(x, {m_dice.array({someChannels(), channels(x)}, std::ldexp(1.0F, inWeights))});
        return timesTwoToThe(timesTwoToThe(x, after), sign * 100 - inWeights - after);
    }

    /// The divisor has no reciprocal in float32.
    NodeId dividedByTiny(NodeId x)
    {
        return timesTwoToThe(
            m_builder.binary(op::Binary::Kind::Divide, timesTwoToThe(x, -100), m_builder.scalar(0x1p-135F)), -35);
    }

    /// One hidden channel has tiny weights. It is alive if the input that it reads is as large as they are small.
    NodeId lopsided(NodeId x)
    {
        const int count = channels(x);
        const NodeId large =
            m_dice.oneIn(2) ? timesTwoToThe(m_builder.slice(x, -1, 0, 1), 40) : m_builder.slice(x, -1, 0, 1);
        Weights first{m_dice.array({3, count + 1})};
        for (int i = 0; i < std::ssize(first.kernel.values); ++i)
            first.kernel.values[i] *= i % (count + 1) == 0 || i <= count ? 0x1p-40F : 1;
        return dense(m_builder.clamp(m_builder.dense(m_builder.concat({large, x}, -1), first), 0));
    }

    /// Hidden scores may lead by far, and a row may be hidden wholly.
    NodeId masked(NodeId x)
    {
        constexpr std::array depths{-1e9F, -1e30F, std::numeric_limits<float>::lowest()};
        const NodeId depth = m_builder.scalar(depths[m_dice.between(0, depths.size() - 1)]);
        const NodeId signs = m_dice.oneIn(2) ? m_builder.constant(m_dice.array({channels(x)})) : x;
        const NodeId keep = m_builder.binary(op::Binary::Kind::Greater, signs, m_builder.scalar(-0.3F));
        const NodeId hidden = opposite(m_builder, keep);
        NodeId scores = sibling(x);
        if (m_dice.oneIn(2))
            scores =
                select(m_builder, keep, m_builder.sum(scores, timesTwoToThe(hidden, m_dice.between(0, 12))), depth);
        else
            scores = m_builder.sum(scores, m_builder.product(hidden, depth));
        return m_builder.softmax(m_dice.oneIn(3) ? timesTwoToThe(scores, -2) : scores, -1);
    }

    Dice m_dice;
    Builder m_builder;
};

} // namespace

Graph randomGraph(unsigned seed)
{
    return Grower(seed).run();
}

Graph randomExtremeGraph(unsigned seed)
{
    return Grower(seed).runExtreme();
}

Graph randomBadlyScaledGraph(unsigned seed)
{
    return Grower(seed).runBadlyScaled();
}

Graph randomStreamingGraph(unsigned seed)
{
    return Grower(seed).runStreaming();
}

Graph randomGraphOverTime(unsigned seed, bool fromSound)
{
    return Grower(seed).runOverTime(fromSound);
}

Graph randomTallGraph(unsigned seed)
{
    return Grower(seed).runTall();
}

Dataset randomSounds(const Graph& graph, int count, unsigned seed)
{
    Dataset sounds = randomSamples(graph, count, seed);
    const std::size_t length = sounds.inputs[0].size() / count;
    for (std::size_t i = 0; i < sounds.inputs[0].size(); ++i) {
        const float level = std::ldexp(32768.0F, -3 * static_cast<int>(i / length % 6));
        sounds.inputs[0][i] = std::clamp(std::round(sounds.inputs[0][i] * level), -32768.0F, 32767.0F) / 32768;
    }
    return sounds;
}

Dataset randomSamples(const Graph& graph, int count, unsigned seed)
{
    Dice dice(~seed);
    Dataset samples{count};
    for (const Port& port : graph.inputs) {
        std::vector<float>& values = samples.inputs.emplace_back(dice.array({count, graph[port.node].size()}).values);
        if (graph[port.node].isIndex)
            std::ranges::generate(values, [&] { return static_cast<float>(dice.between(0, vocabulary - 1)); });
    }
    return samples;
}

} // namespace binpoint::test
