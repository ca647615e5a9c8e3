#include "codegen/c/header/functions.h"

#include "codegen/c/header/rows.h"
#include "model/graph/describe.h"

#include <algorithm>
#include <utility>

namespace binpoint::c {
namespace {

bool hasRings(const Blueprint& blueprint)
{
    return std::ranges::max(blueprint.arena.cursors) >= 0;
}

bool hasFusions(const Blueprint& blueprint)
{
    return std::ranges::any_of(blueprint.schedule.manners, &Manner::byRows);
}

/// The table's columns `rows` and `held`.
std::string rowColumns(const Blueprint& blueprint, NodeId id)
{
    if (const Fusion* fusion = blueprint.schedule.fusionOf(id))
        return fmt::format(", {}, {}", fusion->find(id)->rows, fusion->find(id)->held);
    return hasFusions(blueprint) ? ", 1, 1" : "";
}

/// The rows of the table that describes each layer to the trace macro.
std::string layerTable(const Printer& printer)
{
    const Blueprint& blueprint = printer.blueprint;
    const bool rings = hasRings(blueprint);
    std::vector<std::string> rows;
    for (const NodeId id : blueprint.graph().layers()) {
        const Node& node = blueprint.graph()[id];
        const Program& program = blueprint.program();
        rows.push_back(fmt::format(
            "{{{}, \"{}\", {}, {}, {}, {}, {}{}{}}},", stringLiteral(node.name),
            program.isFloat() ? "float" : program.format(id).text(), typeBytes(tensorType(program, id)), node.size(),
            node.shape.empty() ? 1 : node.shape.back(), blueprint.schedule.homes[id].pitch, blueprint.arena.tensors[id],
            rings ? fmt::format(", {}",
                                blueprint.arena.cursors[id] < 0 ? -1 : blueprint.arena.cursors[id] / Ring::cursorBytes)
                  : "",
            rowColumns(blueprint, id)));
    }
    return joined(rows, "\n");
}

void printLayer(Code& code, Printer& printer, const Functions& functions, NodeId id, std::optional<int> number)
{
    const Graph& graph = printer.blueprint.graph();
    const Node& node = graph[id];
    const bool isIdle = printer.blueprint.schedule.kernels[id].isIdle();
    code.line("/* {}: {}, {}{} */", commentText(node.name), commentText(summary(node)), printer.describeTensor(id),
              isIdle && !node.is<op::Input>() ? ", already in place" : "");
    if (node.is<op::Input>() && printer.blueprint.options.inputRows)
        code.line("for (int row = 0; row < {}; ++row)\n    read_row(user, row, {} + row * {});", node.shape[1],
                  printer.tensorPointer(id), node.size() / node.shape[1]);
    if (!isIdle)
        code.line("{};", functions.callFor(printer, id, code.depth()));
    if (!number)
        return;
    if (node.is<op::StepOutput>())
        code.open("if (step == {})", graph.repeats(id) - 1);
    code.line("{}_DONE({}, {});", printer.prefix.upper(), *number, node.loop >= 0 ? "step" : "0");
    if (node.is<op::StepOutput>())
        code.close();
}

void printFusion(Code& code, Printer& printer, const Functions& functions, const Fusion& fusion,
                 const std::vector<int>& numbers)
{
    const Graph& graph = printer.blueprint.graph();
    code.add("/* These layers take turns, a row at a time. */");
    code.open("for (int tick = 0; tick < {}; ++tick)", fusion.ticks);
    for (const Fusion::Member& member : fusion.members) {
        const Node& node = graph[member.node];
        code.line("/* {}: {}, {}{} */", commentText(node.name), commentText(summary(node)),
                  printer.describeTensor(member.node),
                  member.owner != member.node ? ", already in place"
                  : member.isWhole()          ? ""
                                              : fmt::format("; {} of its rows kept", member.held));
        openTurn(code, printer, fusion, member);
        if (node.is<op::Input>())
            code.line("read_row(user, row, {});", resultPointer(printer, member.node));
        else if (member.owner == member.node)
            code.line("{};", functions.callFor(printer, member.node, code.depth()));
        code.line("{}_DONE({}, row);", printer.prefix.upper(), numbers[member.node]);
        code.close();
    }
    code.close();
}

/// The nodes from `first` up to `end`. Only a whole run is traced.
std::string runBody(Printer& printer, const Functions& functions, NodeId first, NodeId end, bool isTraced)
{
    const Graph& graph = printer.blueprint.graph();
    std::vector<int> numbers(graph.size());
    for (int number = 0; const NodeId id : graph.layers())
        numbers[id] = number++;

    Code code;
    bool started = false;
    for (const Stage& stage : printer.blueprint.schedule.stages) {
        if (stage.fusion) {
            if (std::exchange(started, true))
                code.add("");
            printFusion(code, printer, functions, *stage.fusion, numbers);
            continue;
        }
        for (const NodeId id : stage.nodes) {
            if (graph[id].is<op::Constant>() || id < first || id >= end ||
                (!isTraced && printer.blueprint.schedule.kernels[id].isIdle() && graph[id].loop < 0))
                continue;
            if (std::exchange(started, true))
                code.add("");
            if (stage.steps && code.depth() == 0)
                code.open("for (int step = 0; step < {}; ++step)", *stage.steps);
            printLayer(code, printer, functions, id, isTraced ? std::optional(numbers[id]) : std::nullopt);
        }
        code.closeTo(0);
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
        const Program& program = printer.blueprint.program();
        if (printer.blueprint.arena.cursors[next] >= 0)
            code.line("{} = 0;", printer.cursor(next));
        if (!graph[next].is<op::Constant>())
            code.line("for (int i = 0; i < {}; ++i)\n    ({})[i] = {};", node.size(), printer.tensorPointer(next),
                      program.isFloat() ? 0 : program.format(next).zeroPoint);
    }
    if (const Push* push = printer.blueprint.push.get()) {
        Printer own(printer, push->blueprint);
        code.line("*({}) = 0;", own.arenaPointer(push->counter, Type::I32, 0, "hops"));
        if (const std::string rest = resetBody(own); !rest.empty())
            code.add(rest);
    }
    return code.finish();
}

} // namespace

std::string printRun(Printer& printer, const Functions& functions)
{
    return printer.part("run",
                        {{"layerTable", layerTable(printer)},
                         {"rings", hasRings(printer.blueprint)},
                         {"fused", hasFusions(printer.blueprint)},
                         {"byRows", printer.blueprint.options.inputRows},
                         {"reset", resetBody(printer)},
                         {"run", runBody(printer, functions, 0, printer.blueprint.graph().size(), true)},
                         {"computes", !std::ranges::all_of(printer.blueprint.schedule.kernels, &Kernel::isIdle)}});
}

PortText printPush(Printer& printer, const Functions& functions)
{
    const Push* push = printer.blueprint.push.get();
    if (!push)
        return {};
    Printer own(printer, push->blueprint);
    const Graph& graph = push->blueprint.graph();
    Code outputs;
    for (std::size_t index = 0; index < graph.outputs.size(); ++index)
        if (const NodeId id = graph.outputs[index].node; !graph[id].is<op::Constant>())
            outputs.line("for (int i = 0; i < {}; ++i)\n    ({})[i] = ({})[i];", graph[id].size(),
                         printer.tensorPointer(printer.blueprint.graph().outputs[index].node), own.tensorPointer(id));
    const Values values{{"size", graph[graph.inputs[0].node].size()},
                        {"steps", push->stream.hop},
                        {"hops", push->stream.hopsToFill},
                        {"pointer", own.tensorPointer(graph.inputs[0].node)},
                        {"counter", own.arenaPointer(push->counter, Type::I32, 0, "hops")},
                        {"fromFloat", own.code(inputSetter(push->stream.program, 0, Type::Float))},
                        {"streamed", runBody(own, functions, 0, push->stream.firstWhole, false)},
                        {"whole", runBody(own, functions, push->stream.firstWhole, graph.size(), false)},
                        {"outputs", outputs.finish()}};
    return {own.part("declare_push", values), own.part("define_push", values)};
}

} // namespace binpoint::c
