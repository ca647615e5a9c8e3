#include "model/analysis/infer_task.h"

#include "model/graph/outputs.h"

#include <QRegularExpression>

#include <set>

namespace binpoint {
namespace {

bool areYesOrNo(const auto& values)
{
    return !values.empty() && std::ranges::all_of(values, [](auto value) { return value == 0 || value == 1; });
}

/// A trained classifier's logits are of modest size, and mostly have a clear winner, which varies.
bool looksLikeLogits(const Evidence& evidence)
{
    constexpr float largestLogit = 100;
    constexpr float clearMargin = 1;
    static const QRegularExpression telling("logit|class|prob", QRegularExpression::CaseInsensitiveOption);
    if (telling.match(QString::fromStdString(evidence.graph.outputs[0].name)).hasMatch())
        return true;
    const std::vector<float>& values = evidence.comparison.floatOutputs[0].values;
    if (!std::ranges::all_of(values, [](float value) { return std::abs(value) < largestLogit; }) ||
        std::ranges::min(values) >= 0 || std::ranges::count(evidence.parts.parts, 0, &OutputPart::output) > 1)
        return false;
    int clear = 0;
    for (auto sample = values.begin(); sample != values.end(); sample += evidence.output().size()) {
        const std::span logits(sample, evidence.output().size());
        const float rivalAbove = std::ranges::max(logits) - clearMargin;
        clear += std::ranges::count_if(logits, [&](float logit) { return logit > rivalAbove; }) == 1 ? 1 : 0;
    }
    const std::vector<int>& classes = evidence.comparison.floatClasses;
    return 2 * clear >= evidence.comparison.samples && std::set(classes.begin(), classes.end()).size() > 1;
}

bool endsInUnitLength(const Graph& graph, NodeId id)
{
    if (const Node& node = graph[id]; node.is<op::Binary>()) {
        if (node.as<op::Binary>()->kind == op::Binary::Kind::Divide || graph[node.inputs[0]].is<op::Normalize>())
            return true;
        return graph[node.inputs[1]].is<op::Unary>() && graph[graph[node.inputs[1]].inputs[0]].squared;
    }
    return graph[id].is<op::Normalize>();
}

InferredTask taskOfVector(const Evidence& evidence, NodeId last)
{
    constexpr int mostLabels = 128;
    constexpr int mostTargets = 32;
    const Graph& graph = evidence.graph;
    const Dataset& samples = evidence.samples;
    const int size = evidence.output().size();
    const bool probabilities = givesProbabilities(graph[last]);
    if (graph[last].is<op::Softmax>())
        return {Task::Classification};
    if (mirrorsItsInput(graph)) // one that streams filters a signal
        return {graph.isStateful() ? Task::Signal : Task::Reconstruction};
    if (size == 1 && (areYesOrNo(samples.labels) || (probabilities && !samples.labels.empty())))
        return {Task::Classification};
    if (size == 1)
        return {probabilities ? Task::Detection : Task::Regression};
    if (!samples.labels.empty())
        return {Task::Classification};
    if (evidence.hasValueTargets())
        return {areYesOrNo(samples.targets) ? Task::MultiLabel : Task::Regression};
    if (probabilities)
        return {size <= mostLabels ? Task::MultiLabel : Task::Signal};
    if (endsInUnitLength(graph, last))
        return {Task::Embedding};
    if (looksLikeLogits(evidence))
        return {Task::Classification, true};
    return {size <= mostTargets ? Task::Regression : Task::Embedding};
}

Task taskOfMap(const Evidence& evidence, NodeId last, AxisSplit classes)
{
    const Graph& graph = evidence.graph;
    if (!evidence.samples.targets.empty())
        return !evidence.hasValueTargets() || areYesOrNo(evidence.samples.targets) ? Task::Segmentation
                                                                                   : Task::Regression;
    if (graph[last].is<op::Softmax>() && graph.outputs.size() == 1)
        return Task::Segmentation;
    if (mirrorsItsInput(graph))
        return graph.isStateful() ? Task::Signal : Task::Reconstruction;

    // Boxes and scores, in one output or in two that list the same places.
    const std::vector<OutputPart>& parts = evidence.parts.parts;
    const auto listsSamePlaces = [&](const Port& port) {
        return graph[port.node].rank() == evidence.output().rank() &&
               graph[port.node].shape != evidence.output().shape &&
               graph[port.node].size() / graph[port.node].shape.back() == classes.outer;
    };
    if ((parts.size() > 1 && std::ranges::any_of(parts, &OutputPart::isProbability)) ||
        (evidence.output().rank() > 2 && std::ranges::any_of(graph.outputs, listsSamePlaces)))
        return Task::Detection;

    const Node& input = graph[graph.inputs[0].node];
    const bool coversPicture =
        input.rank() == 4 && evidence.output().rank() == 4 &&
        input.size() / input.shape[resolveAxis(graph.inputs[0].channelAxis, 4)] == classes.outer * classes.inner;
    return coversPicture && (classes.length > 1 || givesProbabilities(graph[last])) ? Task::Segmentation : Task::Signal;
}

} // namespace

InferredTask inferTask(const Evidence& evidence)
{
    const Port& port = evidence.graph.outputs[decidingOutput(evidence.graph)];
    const NodeId last = computingNode(evidence.graph, port.node);
    const AxisSplit classes = classLayout(evidence.graph, port);
    if (rankingBehind(evidence.graph, port.node))
        return {classes.outer * classes.inner == 1 ? Task::Classification
                : evidence.output().size() == classes.outer * classes.inner && evidence.output().isIndex
                    ? Task::Segmentation
                    : Task::Signal};
    return classes.outer * classes.inner == 1 ? taskOfVector(evidence, last)
                                              : InferredTask{taskOfMap(evidence, last, classes)};
}

} // namespace binpoint
