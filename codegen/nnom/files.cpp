#include "codegen/nnom/files.h"

#include "codegen/c/text/code.h"
#include "codegen/nnom/translate.h"
#include "codegen/nnom/wiring.h"
#include "model/base/audience.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace binpoint::nnom {
namespace {

/// More layer pointers than this go on the heap, as NNoM's converters have it.
constexpr std::size_t mostOnStack = 32;
/// NNOM_BLOCK_NUM as NNoM comes.
constexpr int usualBlocks = 8;

std::string portsText(const Program& program)
{
    const Graph& graph = *program.graph;
    std::vector<std::string> lines;
    const auto add = [&](const std::string& buffer, const Port& port) {
        const QFormat format = program.format(port.node);
        lines.push_back(fmt::format("* {}: {}, {} in {} (dec {})", buffer, c::commentText(port.name),
                                    describe(bufferShape(graph, port)), format.text(), format.fraction));
    };
    add("nnom_input_data", graph.inputs[0]);
    if (program.preprocessing != Preprocessing{})
        lines.push_back("*     It takes " + describe(program.preprocessing));
    for (int index = 0; index < std::ssize(graph.outputs); ++index)
        add(outputBuffer(index), graph.outputs[index]);
    return c::joined(lines, "\n");
}

std::string formatMacros(const Program& program, const Translation& translation)
{
    std::vector<std::string> lines;
    for (const auto& [id, name] : translation.names)
        lines.push_back(
            fmt::format("#define {0}_OUTPUT_DEC {1}\n#define {0}_OUTPUT_SHIFT {1}\n#define {0}_OUTPUT_OFFSET 0",
                        upperCase(name), program.format(id).fraction));
    return c::joined(lines, "\n");
}

std::string paddingsText(const std::vector<Layer>& layers)
{
    std::vector<std::string> lines;
    for (std::size_t index = 0; index < layers.size(); ++index)
        if (const Layer& layer = layers[index]; !layer.padding.empty())
            lines.push_back(fmt::format("(({} *)layer[{}])->pad = shape({}, {}, 0);", layer.type, index,
                                        layer.padding[0], layer.padding[1]));
    return c::joined(lines, "\n");
}

std::string header(const Program& program, const ExportOptions& options, const Translation& translation)
{
    const Graph& graph = *program.graph;
    const std::vector<Layer>& layers = translation.network.layers();
    const auto uses = [&](std::string_view call) {
        return std::ranges::any_of(layers,
                                   [&](const Layer& layer) { return layer.create.find(call) != std::string::npos; });
    };
    return c::fragment("nnom.c", "header",
                       {{"title", c::commentText(options.name)},
                        {"version", BINPOINT_VERSION},
                        {"hash", fmt::format("0x{:08x}", planHash(program))},
                        {"ports", portsText(program)},
                        {"chw", translation.network.isChw()},
                        {"interleaved", uses("dense_s(")},
                        {"emptyScratch", uses("pool_s(") || uses("simple_cell_s(")},
                        {"blocks", blocksNeeded(layers)},
                        {"staticBytes", staticMemoryBytes(layers)},
                        {"inputLength", graph[graph.inputs[0].node].size()},
                        {"outputLength", graph[graph.outputs[0].node].size()},
                        {"formats", formatMacros(program, translation)},
                        {"definitions", translation.network.definitions()},
                        {"onHeap", layers.size() > mostOnStack},
                        {"count", layers.size()},
                        {"last", layers.size() - 1},
                        {"layers", wiringText(layers)},
                        {"paddings", paddingsText(layers)}}) +
           "\n";
}

/// A Python dictionary.
std::string shiftList(const Program& program, const Translation& translation)
{
    std::vector<std::string> entries;
    for (const auto& [id, name] : translation.names)
        entries.push_back(fmt::format("'{}': {}", name, program.format(id).fraction));
    return "{" + c::joined(entries, ", ") + "}\n";
}

} // namespace

Problems exportProblems(const Program& program, const ExportOptions& options)
{
    if (program.isFloat() || program.profile != Profile::Nnom)
        return {{Problem::Severity::Error,
                 {},
                 fmt::format("NNoM needs the nnom profile, and this {}; {}",
                             program.isFloat() ? "model is in float"
                                               : fmt::format("project has the {} one", profileNames[program.profile]),
                             advice("quantize it with --profile nnom", "give it data, and set Profile to nnom"))}};
    const Graph& graph = *program.graph;
    const Translation translation = translate(program, options.layout == Layout::Chw);
    Problems problems = translation.problems;
    if (const int blocks = hasErrors(problems) ? 0 : blocksNeeded(translation.network.layers()); blocks > usualBlocks)
        problems.push_back(
            {Problem::Severity::Warning,
             {},
             fmt::format("its branches hold {0} buffers at once; set NNOM_BLOCK_NUM to {0} in nnom_port.h", blocks)});
    for (const auto* ports : {&graph.inputs, &graph.outputs})
        for (const Port& port : *ports)
            if (isTurned(graph, port))
                problems.push_back({Problem::Severity::Notice, port.name,
                                    fmt::format("the model has its channels first, but NNoM's buffer has them last: {}",
                                                describe(bufferShape(graph, port)))});
    if (program.preprocessing != Preprocessing{})
        problems.push_back(
            {Problem::Severity::Notice,
             {},
             "NNoM does not preprocess, so the firmware must give it " + describe(program.preprocessing)});
    return problems;
}

std::vector<OutputFile> exportFiles(const Program& program, const ExportOptions& options)
{
    const Translation translation = translate(program, options.layout == Layout::Chw);
    return {{"weights.h", header(program, options, translation)}, {".shift_list", shiftList(program, translation)}};
}

} // namespace binpoint::nnom
