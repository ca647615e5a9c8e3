#include "tests/support/random_program.h"

#include "model/calibrate/calibrate.h"
#include "model/calibrate/measure.h"
#include "model/passes/passes.h"
#include "model/quant/formats.h"
#include "model/quant/lower.h"
#include "tests/support/dice.h"

#include <algorithm>
#include <cmath>

namespace binpoint::test {

Program randomLongProgram(unsigned seed)
{
    Dice dice(seed + 2000);
    const auto graph = std::make_shared<const Graph>(deploy(randomGraph(seed)));
    Choices choices{{.method = Method::MinMax, .activationBits = dice.oneIn(2) ? 16 : 8}};
    const Calibration calibration = calibrate(graph, randomSamples(*graph, 8, seed), choices);
    const Plan automatic = makePlan(calibration, choices);
    Program program = lower(calibration, automatic, choices.settings);
    for (const NodeId id : graph->layers()) {
        if ((*graph)[id].isIndex || dice.oneIn(2))
            continue;
        Choices wider = choices;
        wider.overrides.outputs[(*graph)[id].name] =
            withPointMoved(withBits(automatic.nodes[id].format, 32), dice.between(-2, 6));
        try {
            program = lower(calibration, makePlan(calibration, wider), wider.settings);
            choices = wider;
        } catch (const Error&) { // no accumulator holds it
        }
    }
    return program;
}

Program randomProgram(unsigned seed)
{
    Dice dice(seed + 1000);
    const auto graph = std::make_shared<const Graph>(deploy(randomGraph(seed)));
    Choices choices;
    choices.settings.method = static_cast<Method>(dice.between(0, 3));
    choices.settings.activationBits = dice.oneIn(4) ? 16 : 8;
    choices.settings.weightBits = dice.oneIn(5) ? 16 : 8;
    choices.settings.perTensor = dice.oneIn(5);
    const Calibration calibration = calibrate(graph, randomSamples(*graph, 8, seed), choices);

    const Plan automatic = makePlan(calibration, choices);
    for (const NodeId id : graph->layers()) {
        const Node& node = (*graph)[id];
        const auto shift = [&] { return dice.oneIn(8) ? dice.between(-12, 24) : dice.between(-2, 3); };
        if (!node.isIndex && dice.oneIn(4)) {
            const QFormat usual = automatic.nodes[id].format;
            const int bits = dice.oneIn(3) ? (usual.bits == 16 ? 8 : 16) : usual.bits;
            const int fraction = std::clamp(usual.fraction + bits - usual.bits + shift(), -10, 30);
            choices.overrides.outputs[node.name] = {bits, fraction, usual.isSigned != dice.oneIn(4) || bits == 32};
        }
        if (node.weights() && dice.oneIn(6))
            choices.overrides.weights[node.name] = {dice.oneIn(4) ? 16 : 8, dice.between(0, 10)};
    }
    return lower(calibration, makePlan(calibration, choices), choices.settings);
}

Program randomStreamingProgram(unsigned seed)
{
    const auto graph = std::make_shared<const Graph>(deploy(randomStreamingGraph(seed)));
    const Choices choices{{.method = Method::MinMax, .activationBits = seed % 4 == 0 ? 16 : 8}};
    const Calibration calibration = calibrate(graph, randomSamples(*graph, 24, seed), choices);
    return lower(calibration, makePlan(calibration, choices), choices.settings);
}

Program randomProgramOverTime(unsigned seed, bool fromSound)
{
    const auto graph = std::make_shared<const Graph>(deploy(randomGraphOverTime(seed, fromSound)));
    const Choices choices{{.method = Method::MinMax, .activationBits = seed % 4 == 0 ? 16 : 8}};
    const Calibration calibration =
        calibrate(graph, (fromSound ? randomSounds : randomSamples)(*graph, 12, seed), choices);
    return lower(calibration, makePlan(calibration, choices), choices.settings);
}

Program randomTallProgram(unsigned seed)
{
    Dice dice(seed + 5000);
    const auto graph = std::make_shared<const Graph>(deploy(randomTallGraph(seed)));
    Choices choices{{.method = Method::MinMax, .activationBits = dice.oneIn(4) ? 16 : 8}};
    for (const NodeId id : graph->layers())
        if ((*graph)[id].weights() && dice.oneIn(2))
            choices.tuning.weightBits[(*graph)[id].name] = dice.oneIn(6) ? 16 : 4;
    const Calibration calibration = calibrate(graph, randomSamples(*graph, 8, seed), choices);
    return lower(calibration, makePlan(calibration, choices), choices.settings);
}

Graph withRandomScales(Graph graph, unsigned seed)
{
    Dice dice(seed + 3000);
    const bool isWide = dice.oneIn(4);
    for (Node& node : graph.nodes)
        if (node.weights() && node.loop < 0) {
            Weights weights = *node.weights();
            const std::size_t depth = weights.kernel.values.size() / weights.bias.size();
            for (std::size_t first = 0; first < weights.kernel.values.size(); first += depth) {
                const std::span channel = std::span(weights.kernel.values).subspan(first, depth);
                const float step = std::max(std::ranges::max(channel), -std::ranges::min(channel)) / 127;
                for (float& weight : channel)
                    weight = step > 0 ? std::round(weight / step) * step : 0;
            }
            node.setWeights(std::move(weights));
        }
    const std::vector<TensorStatistics> tensors =
        measureRanges(std::make_shared<const Graph>(graph), randomSamples(graph, 32, seed), {});
    for (NodeId id = 0; id < graph.size(); ++id) {
        Node& node = graph[id];
        const float low = std::min(0.0F, std::ranges::min(tensors[id].channelMin));
        const float high = std::max(1e-3F, std::ranges::max(tensors[id].channelMax));
        if (!node.is<op::Input>() && (node.inner || node.is<op::Constant>() || dice.oneIn(10)))
            continue;
        const bool isSigned = !dice.oneIn(4);
        const float step = (high - low) / 254;
        if (!node.isIndex)
            node.fileScale =
                isWide ? FileScale{std::max(-low, high) / 32767, 0, 16}
                       : FileScale{step, static_cast<int>(std::ceil(-low / step)) - (isSigned ? 128 : 0), 8, isSigned};
    }
    return graph;
}

Program randomKeptProgram(unsigned seed)
{
    const auto graph = std::make_shared<const Graph>(
        withRandomScales(deploy(seed % 4 == 0 ? randomStreamingGraph(seed) : randomGraph(seed)), seed));
    Choices choices{{Method::Keep}};
    const Calibration calibration = calibrate(graph, randomSamples(*graph, 32, seed), choices);
    Dice dice(seed + 4000);
    for (const NodeId id : graph->layers())
        if (const Node& node = (*graph)[id]; !node.isIndex && seed % 3 == 0 && dice.oneIn(4))
            choices.overrides.outputs[node.name] =
                chooseFormat(calibration.tensors[id], Method::MinMax, dice.oneIn(2) ? 8 : 16, true);
    return lower(calibration, makePlan(calibration, choices), choices.settings);
}

} // namespace binpoint::test
