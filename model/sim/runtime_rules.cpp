#include "model/sim/runtime_rules.h"

#include "model/base/overloaded.h"
#include "model/program/rounding.h"
#include "model/sim/indexing.h"

namespace binpoint {
namespace {

using RuleKernel = FixedSimulator::Kernel;

RuleKernel truncatingPool(const Graph& graph, NodeId id)
{
    return [taps = Taps(graph, id)](auto in, auto out) {
        std::ranges::fill(out, 0);
        for (int pixel = 0; pixel < taps.pixels; ++pixel) {
            const std::span sums = out.subspan(std::size_t{1} * pixel * taps.channels, taps.channels);
            int count = 0;
            for (const int source : taps.of(pixel)) {
                if (source < 0)
                    continue;
                ++count;
                std::transform(sums.begin(), sums.end(), in[0] + std::ptrdiff_t{source} * taps.channels, sums.begin(),
                               std::plus{});
            }
            for (std::int32_t& sum : sums)
                sum /= std::max(count, 1);
        }
    };
}

RuleKernel truncatingMean(AxisSplit split)
{
    return [split](auto in, auto out) {
        forEachLine(split, [&](int first, int line) {
            std::int64_t sum = 0;
            for (int i = 0; i < split.length; ++i)
                sum += in[0][first + i * split.inner];
            out[line] = static_cast<std::int32_t>(sum / split.length);
        });
    };
}

RuleKernel baseTwoSoftmax(AxisSplit split)
{
    return [split](auto in, auto out) {
        forEachLine(split, [&](int first, int) {
            const int end = first + split.length * split.inner;
            std::int32_t base = INT32_MIN;
            for (int i = first; i < end; i += split.inner)
                base = std::max(base, in[0][i] - 8);
            std::int64_t total = 0;
            for (int i = first; i < end; i += split.inner)
                total += in[0][i] > base ? 1 << (in[0][i] - base) : 0;
            const auto share = static_cast<std::int32_t>((1 << 20) / total);
            for (int i = first; i < end; i += split.inner)
                out[i] = in[0][i] > base ? std::min<std::int32_t>(share >> (13 + base - in[0][i]), INT8_MAX) : 0;
        });
    };
}

void blendByGate(std::span<const std::int32_t* const> in, std::span<std::int32_t> out)
{
    for (std::size_t i = 0; i < out.size(); ++i) {
        const std::int64_t z = in[1][i];
        const std::int64_t sum = rescale(z * in[2][i], 15) + rescale((INT16_MAX - z) * in[0][i], 15);
        out[i] = static_cast<std::int32_t>(std::clamp<std::int64_t>(sum, INT16_MIN, INT16_MAX));
    }
}

} // namespace

FixedSimulator::Kernel runtimeRuleKernel(const Program& program, NodeId id)
{
    const Graph& graph = *program.graph;
    const Node& node = graph[id];
    return std::visit(Overloaded{[](std::monostate) { return RuleKernel(); },
                                 [&](const TruncatedAverage&) {
                                     const auto* mean = node.as<op::Reduce>();
                                     return mean ? truncatingMean(splitAt(graph[node.inputs[0]].shape, mean->axes))
                                                 : truncatingPool(graph, id);
                                 },
                                 [&](const BaseTwoShares&) {
                                     return baseTwoSoftmax(splitAt(node.shape, node.as<op::Softmax>()->axes));
                                 },
                                 [](const GatedBlend&) { return RuleKernel(blendByGate); }},
                      program.arithmetic[id].runtimeRule);
}

std::shared_ptr<const Graph> graphWithRuleOperands(const Program& program)
{
    std::shared_ptr<Graph> rewired;
    for (NodeId id = 0; id < program.graph->size(); ++id) {
        const auto* blend = std::get_if<GatedBlend>(&program.arithmetic[id].runtimeRule);
        if (!blend)
            continue;
        if (!rewired)
            rewired = std::make_shared<Graph>(*program.graph);
        (*rewired)[id].inputs = {(*rewired)[id].inputs[0], blend->z, blend->h};
    }
    return rewired ? rewired : program.graph;
}

} // namespace binpoint
