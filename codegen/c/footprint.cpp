#include "codegen/c/footprint.h"

#include "codegen/c/blueprint.h"
#include "codegen/c/schedule/timing.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace binpoint {
namespace {

constexpr int bytesPerPort = 350;
constexpr int bytesPerArgument = 5;
constexpr int bytesPerFusedLayer = 100;
constexpr int softFloatBytes = 2000;
constexpr int mathLibraryBytes = 6000; ///< expf and its kin

bool needsMathLibrary(const c::Blueprint& blueprint)
{
    const auto isCurve = [](const Node& node) {
        return node.is<op::Unary, op::Softmax, op::Normalize, op::Spectrum>();
    };
    return blueprint.program().isFloat() && std::ranges::any_of(blueprint.graph().nodes, isCurve);
}

/// Layers that agree in these numbers and in their kernel's name almost always share one function.
std::vector<std::int64_t> functionKey(const c::Layer& layer, const c::Kernel& kernel)
{
    std::vector<std::int64_t> key{layer.outputPitch, kernel.code.statements, kernel.code.laneStatements};
    std::vector<NodeId> tensors = layer.node().inputs;
    tensors.push_back(layer.id);
    for (const NodeId id : tensors) {
        key.push_back(static_cast<int>(c::tensorType(layer.program, id)));
        key.insert(key.end(), layer.graph()[id].shape.begin(), layer.graph()[id].shape.end());
    }
    for (const c::Constant& constant : kernel.constants)
        key.push_back(std::ssize(constant.numbers->bytes));
    if (const auto view = stridedView(layer.graph(), layer.id))
        key.push_back(view->offset);
    if (layer.isFloat())
        return key;
    const Arithmetic& arithmetic = layer.arithmetic();
    key.insert(key.end(), {arithmetic.low, arithmetic.high.front(), arithmetic.rescales.shiftsLeft()});
    if (arithmetic.rescales.by != Rescales::By::Channel || arithmetic.rescales.common())
        for (const Rescale& rescale : arithmetic.rescales.each)
            key.insert(key.end(), {rescale.shift, rescale.multiplier});
    key.push_back(arithmetic.format.zeroPoint);
    if (const auto* alignment = std::get_if<Alignment>(&arithmetic.rule))
        key.insert(key.end(), {alignment->shiftA, alignment->shiftB, alignment->factorA});
    return key;
}

std::int64_t allCodeBytes(const c::Blueprint& blueprint)
{
    const Graph& graph = blueprint.graph();
    const TargetFacts& target = factsOf(blueprint.options.target);
    std::int64_t bytes = target.code.runtime +
                         (blueprint.program().isFloat() && target.emulatesFloat ? softFloatBytes : 0) +
                         (needsMathLibrary(blueprint) ? mathLibraryBytes : 0) +
                         bytesPerPort * (std::ssize(graph.inputs) + std::ssize(graph.outputs));
    std::set<std::pair<std::string, std::vector<std::int64_t>>> functions;
    for (NodeId id = 0; id < graph.size(); ++id) {
        const c::Kernel& kernel = blueprint.schedule.kernels[id];
        if (kernel.isIdle())
            continue;
        if (functions.emplace(kernel.name, functionKey(blueprint.schedule.layer(blueprint.program(), id), kernel))
                .second)
            bytes += c::codeBytes(kernel.code, target.target);
        bytes += (blueprint.schedule.manners[id].byRows ? bytesPerFusedLayer : 0) +
                 bytesPerArgument *
                     (1 + std::ssize(kernel.operands) + std::ssize(kernel.constants) + std::ssize(kernel.scratch));
    }
    return bytes;
}

void addTime(Footprint& footprint, const c::Blueprint& blueprint, const Board& board)
{
    const std::vector<double> cycles = c::cyclesByNode(blueprint.program(), blueprint.schedule, blueprint.options);
    footprint.layerMicroseconds.resize(footprint.constantBytes.size());
    for (NodeId id = 0; id < std::ssize(cycles); ++id)
        footprint.layerMicroseconds[blueprint.laidOut.origin[id]] += cycles[id] / board.megahertz;
    footprint.microseconds = std::accumulate(cycles.begin(), cycles.end(), 0.0) / board.megahertz;
}

} // namespace

Footprint footprint(const Program& program, const ExportOptions& options)
{
    const c::Blueprint blueprint = c::makeBlueprint(program, options);
    const std::vector<NodeId>& origin = blueprint.laidOut.origin;
    Footprint result{
        blueprint.arena.bytes,
        allCodeBytes(blueprint) +
            (blueprint.push ? allCodeBytes(blueprint.push->blueprint) - factsOf(options.target).code.runtime : 0) +
            (options.externalWeights ? 0 : blueprint.arrayBytes),
        std::vector<std::int64_t>(program.graph->size()), blueprint.arena.buffers};
    for (const c::StoredArray& array : blueprint.arrays)
        result.constantBytes[origin[array.firstReader]] += std::ssize(array.numbers->bytes);
    for (ArenaBuffer& buffer : result.buffers) {
        buffer.node = origin[buffer.node];
        const auto [first, last] = std::minmax(origin[buffer.firstUse], origin[buffer.lastUse]);
        buffer.firstUse = first;
        buffer.lastUse = last;
    }
    for (const c::Stage& stage : blueprint.schedule.stages)
        if (stage.fusion)
            result.fusedRuns.push_back({origin[stage.nodes.front()], origin[stage.nodes.back()]});
    if (options.board && options.board->timing)
        addTime(result, blueprint, *options.board);
    return result;
}

std::vector<std::int64_t> liveBytes(const Footprint& footprint, int nodes)
{
    std::vector<ArenaBuffer> buffers = footprint.buffers;
    std::ranges::sort(buffers, {}, &ArenaBuffer::offset);
    std::vector<std::int64_t> bytes(nodes);
    std::vector<int> countedUpTo(nodes); // buffers may overlap
    for (const ArenaBuffer& buffer : buffers)
        for (NodeId id = std::max(buffer.firstUse, 0); id <= std::min(buffer.lastUse, nodes - 1); ++id) {
            const int end = std::max(buffer.offset + buffer.bytes, countedUpTo[id]);
            bytes[id] += end - std::max(buffer.offset, countedUpTo[id]);
            countedUpTo[id] = end;
        }
    return bytes;
}

} // namespace binpoint
