#include "codegen/c/header/rows.h"

namespace binpoint::c {
namespace {

/// row * stride + offset, kept between 0 and `most` for each of the reader's rows.
std::string limitedRow(const Fusion::Member& reader, int stride, int offset, int most)
{
    const std::string row = linear({{"row", stride}}, offset);
    if (most == 0)
        return "0";
    return offset >= 0 && (reader.rows - 1) * stride + offset <= most
               ? row
               : fmt::format("model_clamp({}, 0, {})", row, most);
}

std::string rowPointer(Printer& printer, NodeId id, int rows, const std::string& slot)
{
    return advanced(printer.tensorPointer(id),
                    printer.code(linear({{slot, printer.blueprint.graph()[id].size() / rows}})));
}

} // namespace

std::string resultPointer(Printer& printer, NodeId id)
{
    const Fusion* fusion = printer.blueprint.schedule.fusionOf(id);
    if (!fusion)
        return printer.tensorPointer(id);
    const Fusion::Member& member = *fusion->find(id);
    return rowPointer(printer, id, member.rows, limitedRow(member, 1, 0, member.held - 1));
}

std::string operandPointer(Printer& printer, NodeId id, NodeId operand)
{
    const Graph& graph = printer.blueprint.graph();
    const Fusion* fusion = printer.blueprint.schedule.fusionOf(id);
    if (!fusion || !advances(graph, id, operand))
        return printer.tensorPointer(operand);
    const Fusion::Member& reader = *fusion->find(id);
    const Fusion::Member* writer = fusion->writerOf(operand);
    const RowUse& use = reader.use;
    const int rows = graph[operand].shape[1];
    const std::string needed = limitedRow(reader, use.stride, -use.padBefore, rows);
    const std::string oldest =
        writer ? limitedRow(reader, use.stride, writer->lagBehind(reader) - writer->held + 1, rows - writer->held)
               : "0";
    return rowPointer(printer, operand, rows, needed == oldest ? "0" : linear({{needed}, {oldest, -1}}));
}

void openTurn(Code& code, Printer& printer, const Fusion& fusion, const Fusion::Member& member)
{
    std::vector<std::string> conditions;
    if (member.delay > 0)
        conditions.push_back(fmt::format("tick >= {}", member.delay));
    if (member.tickOf(member.rows) < fusion.ticks || (conditions.empty() && member.period == 1))
        conditions.push_back(fmt::format("tick < {}", member.tickOf(member.rows)));
    if (member.period > 1)
        conditions.push_back(fmt::format("tick % {} == {}", member.period, member.delay % member.period));
    code.open("if ({})", joined(conditions, " && "));
    code.line("const int row = {};", linear({{member.period > 1 ? fmt::format("tick / {}", member.period) : "tick"}},
                                            -(member.delay / member.period)));
    if (member.owner != member.node || member.isWhole() || member.held == 1)
        return;
    const Program& program = printer.blueprint.program();
    const int rowBytes =
        (*program.graph)[member.node].size() / member.rows * typeBytes(tensorType(program, member.node));
    code.line("if (row >= {})\n    {}({}, {}, {});", member.held, printer.code("model_drop_row"),
              printer.tensorPointer(member.node), rowBytes, rowBytes * (member.held - 1));
}

} // namespace binpoint::c
