#include "model/graph/channels.h"
#include "model/passes/each_pass.h"
#include "model/passes/editor.h"
#include "model/passes/masks.h"

#include <algorithm>
#include <cmath>

namespace binpoint::passes {
namespace {

using Kind = op::Binary::Kind;

/// A Multiply or an Add by one finite constant for each channel.
struct ChannelOperation {
    bool multiplies = false;
    std::vector<float> values;
};

std::optional<ChannelOperation> channelOperation(const Editor& editor, NodeId id)
{
    const Node& node = editor[id];
    const bool multiplies = editor.isBinary(id, Kind::Multiply);
    if ((!multiplies && !editor.isBinary(id, Kind::Add)) || node.shape.empty() ||
        editor[node.inputs[0]].shape != node.shape)
        return std::nullopt;
    auto values = byChannel(editor[node.inputs[1]], node.shape.back());
    if (!values || !std::ranges::all_of(*values, [](float value) { return std::isfinite(value); }))
        return std::nullopt;
    return ChannelOperation{multiplies, std::move(*values)};
}

/// Whether float32 still holds each channel's weights once they are scaled. The factors repeat along the channels.
bool survivesScaling(const Node& node, const std::vector<float>& factors, bool scalesOutputs)
{
    std::vector<float> largest(factors.size());
    forEachWeight(node, [&](int index, int output, int input) {
        float& entry = largest[(scalesOutputs ? output : input) % factors.size()];
        entry = std::max(entry, std::abs(node.weights()->kernel.values[index]));
    });
    for (std::size_t i = 0; i < factors.size(); ++i) {
        const float scaled = largest[i] * factors[i];
        const bool underflows = factors[i] != 0 && std::isnormal(largest[i]) && !std::isnormal(scaled);
        if (underflows || std::isinf(scaled) || (scalesOutputs && std::isinf(node.weights()->bias[i] * factors[i])))
            return false;
    }
    return true;
}

void foldIntoProducer(Editor& editor, NodeId id, const ChannelOperation& operation)
{
    NodeId producer = editor[id].inputs[0];
    while (editor[producer].is<op::Reshape>() && editor.soleReader(producer))
        producer = editor[producer].inputs[0];
    Node& node = editor[producer];
    if (!node.weights() || !editor.soleReader(producer))
        return;
    std::vector<float> values = operation.values;
    if (const std::optional<float> scalar = editor.scalar(editor[id].inputs[1]))
        values.assign(node.shape.back(), *scalar);
    if (std::ssize(values) != node.shape.back() || (operation.multiplies && !survivesScaling(node, values, true)))
        return;
    if (operation.multiplies) {
        scaleOutputChannels(node, values);
    } else {
        Weights weights = *node.weights();
        std::ranges::transform(weights.bias, values, weights.bias.begin(), std::plus{});
        node.setWeights(std::move(weights));
    }
    editor.remove(id, producer);
}

/// A layer's weights share a format across its inputs, so gains that differ widely would wipe out the small ones.
bool hasUnevenGain(const Editor& editor, NodeId id)
{
    constexpr float widestSpread = 8;
    for (; const auto operation = channelOperation(editor, id); id = editor[id].inputs[0]) {
        const auto [least, most] =
            std::ranges::minmax(operation->values, {}, [](float value) { return std::abs(value); });
        if (operation->multiplies && std::abs(most) > widestSpread * std::abs(least))
            return true;
    }
    return false;
}

/// A raw input's mean would, if it were left in, multiply the weights' rounding errors.
bool followsInput(const Editor& editor, NodeId id)
{
    while (isLayoutChange(editor[id]) || channelOperation(editor, id))
        id = editor[id].inputs[0];
    return editor[id].is<op::Input>();
}

/// An offset this large cancels a mean as large, which left in would multiply the products' rounding errors.
bool isFarOffset(float offset)
{
    constexpr float farthest = 1024;
    return std::abs(offset) > farthest;
}

void foldIntoReader(Editor& editor, NodeId id, const ChannelOperation& operation)
{
    std::optional<NodeId> reader = editor.soleReader(id);
    if (reader && editor[*reader].is<op::Reshape>() && !editor[*reader].shape.empty() &&
        editor[*reader].shape.back() % operation.values.size() == 0)
        reader = editor.soleReader(*reader);
    if (!reader || !editor[*reader].weights() || hasUnevenGain(editor, id))
        return;
    Node& node = editor[*reader];
    if (operation.multiplies) {
        if (!survivesScaling(node, operation.values, false))
            return;
        scaleInputChannels(node, operation.values);
    } else {
        if (readsPadding(node) || followsInput(editor, id) || std::ranges::any_of(operation.values, isFarOffset))
            return;
        shiftInputChannels(node, operation.values);
    }
    editor.remove(id, *reader);
}

/// A scale and an offset that nothing absorbs become one depthwise 1x1 convolution, which needs no tensor in between.
void joinScaleAndOffset(Editor& editor, NodeId id, const ChannelOperation& scale)
{
    Node& node = editor[id];
    const std::optional<NodeId> next = editor.soleReader(id);
    const auto offset = next ? channelOperation(editor, *next) : std::nullopt;
    if (!scale.multiplies || !offset || offset->multiplies || node.rank() < 3 || node.rank() > 5)
        return;
    Shape kernel(node.rank(), 1);
    kernel[0] = node.shape.back();
    node.operation = op::Conv{nullptr, Window(node.rank() - 2), node.shape.back()};
    node.setWeights({{kernel, scale.values}, offset->values});
    editor.setInputs(id, {node.inputs[0]});
    editor.remove(*next, id);
}

} // namespace

void foldScales(Graph& graph)
{
    Editor editor(graph);
    const auto forEachOperation = [&](const std::vector<NodeId>& ids, auto fold) {
        for (const NodeId id : ids)
            if (const auto operation = channelOperation(editor, id))
                fold(editor, id, *operation);
    };
    // A mask stays out of the weights, where calibration could not limit it.
    const std::vector<bool> masked = maskPaths(graph, maskConstants(graph));
    std::vector<NodeId> layers = graph.layers();
    std::erase_if(layers, [&](NodeId id) { return masked[id]; });
    forEachOperation(layers, foldIntoProducer);
    forEachOperation({layers.rbegin(), layers.rend()}, foldIntoReader);
    std::erase_if(layers, [&](NodeId id) { return masked[editor.soleReader(id).value_or(id)]; });
    forEachOperation(layers, joinScaleAndOffset);
}

} // namespace binpoint::passes
