#include "codegen/c/header/printer.h"
#include "codegen/c/text/file_stem.h"
#include "codegen/report/html.h"
#include "codegen/report/sections.h"

namespace binpoint {
namespace {

html::Rows portRows(const Program& program)
{
    const Graph& graph = *program.graph;
    html::Rows rows{{"Tensor", "Shape", "Type", "Format", "Real value", "From", "To"}};
    for (const auto* ports : {&graph.inputs, &graph.outputs})
        for (const Port& port : *ports) {
            const Node& node = graph[port.node];
            const QFormat format = program.format(port.node);
            const char* layout = node.rank() < 3 || node.isIndex ? ""
                                 : port.channelAxis == 1         ? ", channels first"
                                                                 : ", channels last";
            rows.push_back({(ports == &graph.inputs ? "Input " : "Output ") + port.name,
                            describe(withoutBatch(node.shape)) + layout, c::typeName(c::typeOf(format)), format.text(),
                            format.isPlain() ? fmt::format("integer × 2^{}", -format.fraction)
                                             : fmt::format("(integer {:+}) × {}", -format.zeroPoint,
                                                           static_cast<float>(format.step())),
                            fmt::format("{:.6g}", format.lowestReal()), fmt::format("{:.6g}", format.highestReal())});
        }
    return rows;
}

std::string callsText(const Graph& graph, const ExportOptions& options)
{
    const c::Prefix prefix(options.name);
    std::string calls = "static model_arena_t arena;\n\n";
    if (options.externalWeights)
        calls += "model_set_weights(&arena, blob, bytes);\n";
    calls += "model_reset(&arena);  /* once */\n";
    for (std::size_t index = 0; index < graph.inputs.size(); ++index)
        calls += fmt::format("model_set_input{0}(&arena, input{0});  /* float[{1}] */\n",
                             c::portSuffix(index, graph.inputs), graph[graph.inputs[index].node].size());
    calls += "model_run(&arena);\n";
    for (std::size_t index = 0; index < graph.outputs.size(); ++index)
        calls += fmt::format("model_get_output{0}(&arena, output{0});  /* float[{1}] */\n",
                             c::portSuffix(index, graph.outputs), graph[graph.outputs[index].node].size());
    return fmt::format("{}#include \"{}.h\"\n\n{}", options.split ? "" : prefix("#define MODEL_IMPLEMENTATION\n"),
                       headerStem(options.name), prefix(calls));
}

} // namespace

std::string interfaceSection(const Program& program, const ExportOptions& options)
{
    constexpr std::size_t mostClasses = 100;
    const Graph& graph = *program.graph;
    const bool isC = writesC(options.format);
    std::string text = html::table(portRows(isC ? c::laidOut(program, options.layout).program : program), 4);
    if (program.preprocessing != Preprocessing{})
        text += html::paragraph(
            fmt::format("The model sees {}.{}", describe(program.preprocessing),
                        isC ? " set_input does that; what is written to the buffer must have had it done." : ""));
    if (std::ranges::any_of(graph.inputs, [](const Port& port) { return port.normalisation.has_value(); }))
        text += html::paragraph(
            "The model's own normalisation has become preprocessing, so the input holds normalised values.");
    if (graph.isStateful())
        text += html::paragraph("The model keeps state from one run to the next.");
    if (isC)
        text += html::code(callsText(graph, options));
    std::string classes;
    for (std::size_t index = 0; index < std::min(program.classNames.size(), mostClasses); ++index)
        classes += fmt::format("{}{} {}", index == 0 ? "Classes: " : ", ", index, program.classNames[index]);
    if (!classes.empty())
        text += html::paragraph(classes + (program.classNames.size() > mostClasses ? ", and more." : "."));
    return html::section("Interface for the firmware", text);
}

} // namespace binpoint
