#include "codegen/c/header/printer.h"

#include "model/graph/describe.h"

namespace binpoint::c {
namespace {

/// The rows of the table that describes each layer to the trace macro.
std::string layerTable(const Printer& printer)
{
    const Blueprint& blueprint = printer.blueprint;
    std::vector<std::string> rows;
    for (const NodeId id : blueprint.graph().layers()) {
        const Node& node = blueprint.graph()[id];
        const Program& program = blueprint.program();
        rows.push_back(fmt::format("{{{}, \"{}\", {}, {}, {}, {}, {}}},", stringLiteral(node.name),
                                   program.isFloat() ? "float" : program.steps[id].format.text(),
                                   typeBytes(tensorType(program, id)), node.size(),
                                   node.shape.empty() ? 1 : node.shape.back(), blueprint.homes[id].pitch,
                                   blueprint.arena.tensors[id]));
    }
    return joined(rows, "\n");
}

void printLayer(Code& code, Printer& printer, NodeId id, int number)
{
    const Graph& graph = printer.blueprint.graph();
    const Node& node = graph[id];
    const Call& invocation = printer.blueprint.calls[id];
    code.line("/* {}: {}, {}{} */", commentText(node.name), commentText(summary(node)), printer.describeTensor(id),
              invocation.function < 0 && !node.is<op::Input>() ? ", already in place" : "");
    if (invocation.function >= 0) {
        std::vector<std::string> arguments;
        for (const Argument& argument : invocation.arguments)
            arguments.push_back(printer.pointer(argument));
        const std::string& name = printer.blueprint.functions[invocation.function].name;
        code.line("{};", call(printer.prefix.lower() + "_" + name, arguments, code.depth()));
    }
    if (node.is<op::StepOutput>())
        code.open("if (step == {})", graph.repeats(id) - 1);
    code.line("{}_DONE({}, {});", printer.prefix.upper(), number, node.loop >= 0 ? "step" : "0");
    if (node.is<op::StepOutput>())
        code.close();
}

std::string runBody(Printer& printer)
{
    const Graph& graph = printer.blueprint.graph();
    Code code;
    int number = 0;
    int loop = -1;
    for (const NodeId id : graph.layers()) {
        if (graph[id].loop != loop)
            code.closeTo(0);
        if (number > 0)
            code.add("");
        if (graph[id].loop != loop && graph[id].loop >= 0)
            code.open("for (int step = 0; step < {}; ++step)", graph.repeats(id));
        loop = graph[id].loop;
        printLayer(code, printer, id, number++);
    }
    return code.finish();
}

std::string resetBody(Printer& printer)
{
    const Graph& graph = printer.blueprint.graph();
    Code code;
    for (const Node& node : graph.nodes) {
        if (!node.is<op::CallState>())
            continue;
        const NodeId next = node.inputs.front();
        if (!graph[next].is<op::Constant>())
            code.line("for (int i = 0; i < {}; ++i)\n    ({})[i] = 0;", node.size(), printer.tensorPointer(next));
    }
    return code.finish();
}

} // namespace

std::string printRun(Printer& printer)
{
    const bool computes = !printer.blueprint.functions.empty();
    return printer.part("run", {{"layerTable", layerTable(printer)},
                                {"reset", resetBody(printer)},
                                {"run", runBody(printer)},
                                {"computes", computes}});
}

} // namespace binpoint::c
