#include "model/sim/nnom_simulator.h"

#include "model/program/rounding.h"
#include "model/quant/profiles/nnom.h"
#include "model/quant/profiles/nnom_cell.h"
#include "model/sim/indexing.h"

namespace binpoint::nnom {
namespace {

using Kernel = FixedSimulator::Kernel;
using Operands = std::span<const std::int32_t* const>;
using Result = std::span<std::int32_t>;

Kernel truncatingPool(const Graph& graph, NodeId id)
{
    return [taps = Taps(graph, id)](Operands in, Result out) {
        std::ranges::fill(out, 0);
        for (int pixel = 0; pixel < taps.pixels; ++pixel) {
            const Result sums = out.subspan(std::size_t{1} * pixel * taps.channels, taps.channels);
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

Kernel truncatingMean(AxisSplit split)
{
    return [split](Operands in, Result out) {
        forEachLine(split, [&](int first, int line) {
            std::int64_t sum = 0;
            for (int i = 0; i < split.length; ++i)
                sum += in[0][first + i * split.inner];
            out[line] = static_cast<std::int32_t>(sum / split.length);
        });
    };
}

/// Each step of a logit doubles its share, whatever its format, and only the top 8 steps have any.
Kernel baseTwoSoftmax(AxisSplit split)
{
    return [split](Operands in, Result out) {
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

/// The 16-bit tables interpolate without rounding.
Kernel truncatingTable(const Table& table)
{
    return [table](Operands in, Result out) {
        std::transform(in[0], in[0] + out.size(), out.begin(), [&](std::int32_t x) {
            const std::int32_t position = std::min(x, table.last) - table.first;
            const std::int32_t* entry = &table.entries[position >> table.spacing];
            const std::int32_t rest = position & ((1 << table.spacing) - 1);
            return rest == 0 ? entry[0] : entry[0] + ((entry[1] - entry[0]) * rest >> table.spacing);
        });
    };
}

/// What leaves a 16-bit cell is the upper byte of h. The simulator has already filled a StepOutput.
Kernel upperByte(const Node& node, const Arithmetic& arithmetic)
{
    return [inPlace = node.is<op::StepOutput>(), low = arithmetic.low, high = arithmetic.high[0]](Operands in,
                                                                                                  Result out) {
        const std::int32_t* source = inPlace ? out.data() : in[0];
        std::transform(source, source + out.size(), out.begin(),
                       [&](std::int32_t h) { return std::clamp(h >> 8, low, high); });
    };
}

/// Operands: n, z, and h of the step before.
void blendGruState(Operands in, Result out)
{
    for (std::size_t i = 0; i < out.size(); ++i) {
        const std::int64_t z = in[1][i];
        const std::int64_t sum = rescale(z * in[2][i], 15) + rescale((INT16_MAX - z) * in[0][i], 15);
        out[i] = static_cast<std::int32_t>(std::clamp<std::int64_t>(sum, INT16_MIN, INT16_MAX));
    }
}

Kernel kernelOf(const Program& program, NodeId id)
{
    const Graph& graph = *program.graph;
    const Node& node = graph[id];
    if (const auto* softmax = node.as<op::Softmax>())
        return baseTwoSoftmax(splitAt(node.shape, softmax->axes));
    if (isSquashing(node) && program.format(id).bits == 16)
        return truncatingTable(std::get<Table>(program.arithmetic[id].rule));
    if (!isAverage(node))
        return fixedKernel(program, id);
    const auto* mean = node.as<op::Reduce>();
    return mean ? truncatingMean(splitAt(graph[node.inputs[0]].shape, mean->axes)) : truncatingPool(graph, id);
}

} // namespace

FixedSimulator simulator(const Program& program)
{
    Graph graph = *program.graph;
    std::vector<Kernel> kernels;
    for (NodeId id = 0; id < graph.size(); ++id)
        kernels.push_back(kernelOf(program, id));
    for (const WholeCell& cell : wholeCells(graph)) {
        if (cell.kind == Cell::Kind::SimpleRnn)
            continue;
        for (const NodeId id : cell.exits)
            kernels[id] = upperByte(graph[id], program.arithmetic[id]);
        if (cell.kind == Cell::Kind::Gru) {
            // The graph spells h as n + z * (h - n). NNoM rounds z * h and (1 - z) * n, so it needs other operands.
            std::vector<NodeId>& operands = graph[cell.h].inputs;
            operands = {operands[0], graph[operands[1]].inputs[0], cell.before};
            kernels[cell.h] = blendGruState;
        }
    }
    return {std::make_shared<const Graph>(std::move(graph)), std::move(kernels)};
}

} // namespace binpoint::nnom
