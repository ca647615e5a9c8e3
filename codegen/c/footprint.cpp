#include "codegen/c/footprint.h"

#include "codegen/c/blueprint.h"

#include <algorithm>

namespace binpoint {
namespace {

// Bytes of machine code, from what gcc -O2 makes of the test models on the three Cortex-M cores and on x86-64.
constexpr int bytesPerPort = 700;
constexpr int bytesPerArgument = 12;
constexpr int bytesPerIdentifier = 7;
constexpr int bytesPerArray = 16;  ///< alignment
constexpr int runtimeBytes = 3000; ///< the compiler's routines for floats, division and 64-bit numbers
constexpr int libraryBytes = 6000; ///< expf and its kin, in a float export

std::int64_t codeBytes(const c::Blueprint& blueprint)
{
    const Graph& graph = blueprint.graph();
    std::int64_t bytes = runtimeBytes + (blueprint.program().isFloat() ? libraryBytes : 0) +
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
