#include "codegen/c/footprint.h"

#include "codegen/c/blueprint.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

/// Bytes of machine code, fitted from above to what gcc -O2 makes of the test models and of random graphs.
struct CodeCosts {
    int runtime = 0;          ///< the compiler's own routines: division, 64-bit numbers, floats on a core without them
    double perIdentifier = 0; ///< in a portable kernel
    double perTunedIdentifier = 0;
    double perHiddenByte = 0;
};

constexpr int bytesPerPort = 350;
constexpr int bytesPerArgument = 5;
constexpr int softFloatBytes = 2000;
constexpr int mathLibraryBytes = 6000; ///< expf and its kin

CodeCosts costsOf(Target target)
{
    switch (target) {
    case Target::CortexM0:
        return {2200, 10, 4.5, 1.35};
    case Target::CortexM4:
        return {400, 6.5, 2, 1.1};
    case Target::CortexM55:
        return {900, 5.5, 5.5, 0};
    case Target::Simd:
        return {5000, 16, 6, 0.8};
    default:
        return {1000, 12, 0, 0};
    }
}

bool needsMathLibrary(const c::Blueprint& blueprint)
{
    const auto isCurve = [](const Node& node) { return node.is<op::Unary, op::Softmax, op::Normalize>(); };
    return blueprint.program().isFloat() && std::ranges::any_of(blueprint.graph().nodes, isCurve);
}

std::int64_t codeBytes(const c::Blueprint& blueprint)
{
    const Graph& graph = blueprint.graph();
    const Target target = blueprint.options.target;
    const CodeCosts costs = costsOf(target);
    const bool emulatesFloats = blueprint.program().isFloat() && target == Target::CortexM0;
    std::int64_t bytes = costs.runtime + (emulatesFloats ? softFloatBytes : 0) +
                         (needsMathLibrary(blueprint) ? mathLibraryBytes : 0) +
                         bytesPerPort * (std::ssize(graph.inputs) + std::ssize(graph.outputs));
    for (const c::Function& function : blueprint.functions) {
        const double perIdentifier = function.hiddenCodeBytes > 0 ? costs.perTunedIdentifier : costs.perIdentifier;
        bytes += std::lround(perIdentifier * static_cast<double>(c::identifiersIn(function.body).size()) +
                             costs.perHiddenByte * function.hiddenCodeBytes);
    }
    for (const c::Call& call : blueprint.calls)
        bytes += bytesPerArgument * std::ssize(call.arguments);
    return bytes;
}

} // namespace

Footprint footprint(const Program& program, const ExportOptions& options)
{
    const c::Blueprint blueprint = c::makeBlueprint(program, options);
    const std::vector<NodeId>& origin = blueprint.laidOut.origin;
    Footprint result{blueprint.arena.bytes, codeBytes(blueprint) + (options.externalWeights ? 0 : blueprint.arrayBytes),
                     std::vector<std::int64_t>(program.graph->size()), blueprint.arena.buffers};
    for (const c::StoredArray& array : blueprint.arrays)
        result.constantBytes[origin[array.firstReader]] += std::ssize(array.numbers.bytes);
    for (ArenaBuffer& buffer : result.buffers) {
        buffer.node = origin[buffer.node];
        const auto [first, last] = std::minmax(origin[buffer.firstUse], origin[buffer.lastUse]);
        buffer.firstUse = first;
        buffer.lastUse = last;
    }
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
