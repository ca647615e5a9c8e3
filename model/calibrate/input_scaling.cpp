#include "model/calibrate/input_scaling.h"

#include "model/data/preprocessing.h"
#include "model/data/subsets.h"
#include "model/graph/channels.h"
#include "model/passes/each_pass.h"
#include "model/passes/editor.h"
#include "model/program/rounding.h"
#include "model/quant/decibels.h"
#include "model/quant/formats.h"
#include "model/sim/run.h"

namespace binpoint {
namespace {

/// slope * x + intercept, for each element.
struct Affine {
    std::vector<double> slope;
    std::vector<double> intercept;
};

std::optional<Affine> affineOf(const Graph& graph, NodeId id)
{
    const Node& node = graph[id];
    Affine affine{std::vector(node.size(), 1.0), std::vector(node.size(), 0.0)};
    if (graph[node.inputs[0]].shape != node.shape || node.loop >= 0)
        return std::nullopt;
    if (node.is<op::Conv>() && isDepthwise(node) && !readsPadding(node) &&
        node.weights()->kernel.values.size() == node.weights()->bias.size()) {
        for (int i = 0; i < node.size(); ++i) {
            affine.slope[i] = node.weights()->kernel.values[i % node.shape.back()];
            affine.intercept[i] = node.weights()->bias[i % node.shape.back()];
        }
        return affine;
    }
    using enum op::Binary::Kind;
    const auto* binary = node.as<op::Binary>();
    if (!binary || (binary->kind != Add && binary->kind != Multiply) || !graph[node.inputs[1]].is<op::Constant>())
        return std::nullopt;
    const Node& constant = graph[node.inputs[1]];
    std::ranges::transform(broadcastView(constant.shape, node.shape).elements(),
                           (binary->kind == Add ? affine.intercept : affine.slope).begin(),
                           [&](int element) { return (*constant.as<op::Constant>()->values)[element]; });
    return affine;
}

Normalisation normalisationOf(const Affine& affine, const Shape& shape)
{
    Normalisation result{{shape}, {shape}};
    for (std::size_t i = 0; i < affine.slope.size(); ++i) {
        result.offset.values.push_back(static_cast<float>(-affine.intercept[i] / affine.slope[i]));
        result.gain.values.push_back(static_cast<float>(affine.slope[i]));
    }
    return result;
}

bool isComputable(const Normalisation& normalisation)
{
    return std::ranges::all_of(normalisation.gain.values, [](float gain) { return std::isnormal(gain); }) &&
           std::ranges::all_of(normalisation.offset.values, [](float offset) { return std::isfinite(offset); });
}

/// Takes out the scales and offsets that follow the input, through any change of layout.
std::optional<Graph> withOwnNormalisationMoved(Graph graph, int input)
{
    const NodeId start = graph.inputs[input].node;
    const int size = graph[start].size();
    Affine whole{std::vector(size, 1.0), std::vector(size, 0.0)};
    std::vector<int> origins = identityOrder(size); // by element of the node reached, that of the input
    bool found = false;
    Editor editor(graph);
    NodeId at = start;
    for (std::optional<NodeId> next; (next = editor.soleReader(at)) && !graph.isOutput(*next);) {
        if (const std::optional<StridedView> view =
                isLayoutChange(graph[*next]) ? stridedView(graph, *next) : std::nullopt) {
            origins = permuted(origins, view->elements());
            at = *next;
            continue;
        }
        const std::optional<Affine> step = graph[*next].clamp.high.size() == 1 ? affineOf(graph, *next) : std::nullopt;
        if (!step)
            break;
        found = true;
        for (int i = 0; i < size; ++i) {
            whole.slope[origins[i]] *= step->slope[i];
            whole.intercept[origins[i]] = whole.intercept[origins[i]] * step->slope[i] + step->intercept[i];
        }
        if (graph[*next].clamp.active()) {
            graph[*next].operation = op::Unary{};
            editor.setInputs(*next, {at});
            break;
        }
        editor.remove(*next, start);
    }
    Normalisation normalisation = normalisationOf(whole, graph[start].shape);
    if (!found || !isComputable(normalisation))
        return std::nullopt;
    graph.inputs[input].normalisation = std::move(normalisation);
    passes::dropDeadNodes(graph);
    return graph;
}

/// For a normalisation that the exporter has folded into the first layers: brings each column to -1 .. 1, and makes
/// those layers undo that.
std::optional<Graph> withColumnsStandardised(Graph graph, int input, const std::vector<float>& values)
{
    const NodeId start = graph.inputs[input].node;
    const std::vector<NodeId> readers = graph.readers()[start];
    if (graph.isOutput(start) ||
        !std::ranges::all_of(readers, [&](NodeId id) { return graph[id].weights() != nullptr; }))
        return std::nullopt;
    const bool mayShift = std::ranges::none_of(readers, [&](NodeId id) { return readsPadding(graph[id]); });
    const Shape shape = graph[start].shape;
    std::vector<float> middles;
    std::vector<float> reaches;
    for (int column = 0; column < shape.back(); ++column) {
        float least = unbounded;
        float most = -unbounded;
        for (std::size_t i = column; i < values.size(); i += shape.back()) {
            least = std::min(least, values[i]);
            most = std::max(most, values[i]);
        }
        middles.push_back(mayShift ? least / 2 + most / 2 : 0);
        const float reach = std::max(most - middles.back(), middles.back() - least);
        reaches.push_back(std::isnormal(reach) ? reach : 1);
    }
    for (const NodeId id : readers) {
        shiftInputChannels(graph[id], middles);
        scaleInputChannels(graph[id], reaches);
    }
    Normalisation normalisation{{shape}, {shape}};
    for (int i = 0; i < graph[start].size(); ++i) {
        normalisation.offset.values.push_back(middles[i % shape.back()]);
        normalisation.gain.values.push_back(1 / reaches[i % shape.back()]);
    }
    if (!isComputable(normalisation))
        return std::nullopt;
    graph.inputs[input].normalisation = std::move(normalisation);
    return graph;
}

QFormat wideFormatOf(const std::vector<float>& values)
{
    const auto [least, most] = std::ranges::minmax(values);
    return minMaxFormat(2.0 * least, 2.0 * most, 16, least < 0);
}

/// Whether some element varies, but by only a few steps of the best 16-bit format.
bool hasFaintElement(const Dataset& samples, int input)
{
    constexpr double fewSteps = 256;
    const std::vector<float>& values = samples.inputs[input];
    const std::size_t size = values.size() / samples.count;
    std::vector<float> least(size, unbounded);
    std::vector<float> most(size, -unbounded);
    for (std::size_t i = 0; i < values.size(); ++i) {
        least[i % size] = std::min(least[i % size], values[i]);
        most[i % size] = std::max(most[i % size], values[i]);
    }
    const double faint = fewSteps * wideFormatOf(values).step();
    return !std::ranges::equal(least, most, [&](float low, float high) { return low == high || high - low > faint; });
}

/// Of the worst output, with nothing rounded but one input, to 16 bits.
double sqnrWithRoundedInput(const Graph& graph, const Dataset& raw, int input, const std::vector<Array>& expected)
{
    Dataset samples = preprocessed(raw, {}, graph);
    const Quantizer quantize(wideFormatOf(samples.inputs[input]));
    for (float& value : samples.inputs[input])
        value = static_cast<float>(quantize.nearest(value));
    const std::vector<Array> found = run({std::make_shared<const Graph>(graph)}, samples);
    double worst = perfectSqnrDb;
    for (std::size_t output = 0; output < found.size(); ++output) {
        double signal = 0;
        double noise = 0;
        for (std::size_t i = 0; i < found[output].values.size(); ++i) {
            signal += std::pow(expected[output].values[i], 2);
            noise += std::pow(found[output].values[i] - expected[output].values[i], 2);
        }
        worst = std::min(worst, std::isfinite(noise) ? sqnrDb(signal, noise) : -perfectSqnrDb);
    }
    return worst;
}

} // namespace

std::optional<Graph> withNormalisedInputs(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                                          const Overrides& overrides)
{
    constexpr int mostChecked = 128;
    constexpr double wrongBelowDb = 23;
    constexpr double leastGainDb = 15;
    std::optional<Graph> result;
    for (int input = 0; input < std::ssize(graph->inputs); ++input) {
        const NodeId id = graph->inputs[input].node;
        const auto pins = [&](const auto& entry) { return graph->find(entry.first) == id; };
        if ((*graph)[id].isIndex || (*graph)[id].shape.empty() || std::ranges::any_of(overrides.outputs, pins) ||
            !hasFaintElement(samples, input))
            continue;
        const Dataset some = thinned(samples, mostChecked, *graph);
        const std::vector<Array> expected = run({graph}, some);
        const Graph before = result.value_or(*graph);
        const double rawDb = sqnrWithRoundedInput(before, some, input, expected);
        if (rawDb >= wrongBelowDb)
            continue;
        for (std::optional<Graph> moved :
             {withOwnNormalisationMoved(before, input), withColumnsStandardised(before, input, samples.inputs[input])})
            if (moved &&
                sqnrWithRoundedInput(*moved, some, input, expected) >= std::max(rawDb + leastGainDb, wrongBelowDb)) {
                result = std::move(moved);
                break;
            }
    }
    return result;
}

} // namespace binpoint
