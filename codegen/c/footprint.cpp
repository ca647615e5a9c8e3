#include "codegen/c/footprint.h"

#include "codegen/c/blueprint.h"

#include <algorithm>

namespace binpoint {
namespace {

// Bytes of machine code, from what gcc -O2 makes of the test models on the three Cortex-M cores and on x86-64.
constexpr int bytesPerPort = 600;
constexpr int bytesPerArgument = 10;
constexpr int bytesPerIdentifier = 6;
constexpr int bytesPerArray = 16;      ///< alignment
constexpr int runtimeBytes = 800;      ///< the compiler's routines for division and 64-bit numbers
constexpr int softFloatBytes = 2000;   ///< and those for floats, on a core without them
constexpr int mathLibraryBytes = 6000; ///< expf and its kin

bool needsMathLibrary(const c::Blueprint& blueprint)
{
    const auto isCurve = [](const Node& node) { return node.is<op::Unary, op::Softmax, op::Normalize>(); };
    return blueprint.program().isFloat() && std::ranges::any_of(blueprint.graph().nodes, isCurve);
}

std::int64_t codeBytes(const c::Blueprint& blueprint)
{
    const Graph& graph = blueprint.graph();
    const Target target = blueprint.options.target;
    std::int64_t bytes = runtimeBytes +
                         (target == Target::CortexM0 || target == Target::Portable ? softFloatBytes : 0) +
                         (needsMathLibrary(blueprint) ? mathLibraryBytes : 0) +
                         bytesPerPort * (std::ssize(graph.inputs) + std::ssize(graph.outputs)) +
                         bytesPerArray * std::ssize(blueprint.arrays);
    for (const c::Function& function : blueprint.functions)
        bytes += bytesPerIdentifier * std::ssize(c::identifiersIn(function.body)) + function.hiddenCodeBytes;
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

} // namespace binpoint
