#include "codegen/c/blueprint.h"

namespace binpoint::c {
namespace {

constexpr EnumNames<Access::Pattern, 6> patternNames{
    {"unread", "by element", "by window", "by line", "copied first", "anywhere"}};

std::string kernelLine(const Blueprint& blueprint, NodeId id)
{
    const Kernel& kernel = blueprint.schedule.kernels[id];
    if (kernel.isIdle())
        return "in place";
    std::vector<std::string> parts{kernel.name + ", " + kernel.method};
    for (std::size_t operand = 0; operand < kernel.operands.size(); ++operand) {
        const Access& access = kernel.operands[operand];
        parts.push_back(fmt::format("%{} {}{}", blueprint.graph()[id].inputs[operand], patternNames[access.pattern],
                                    access.lead ? fmt::format(", lead {}", *access.lead) : ""));
    }
    for (const Constant& constant : kernel.constants)
        parts.push_back(
            fmt::format("{} {}[{}]", constant.name, typeTag(constant.numbers->type), constant.numbers->size()));
    for (std::size_t i = 0; i < kernel.scratch.size(); ++i)
        parts.push_back(fmt::format("scratch {} {}[{}] at {}", kernel.scratch[i].name, typeTag(kernel.scratch[i].type),
                                    kernel.scratch[i].count, blueprint.arena.scratch[id][i]));
    if (const Fusion* fusion = blueprint.schedule.fusionOf(id))
        parts.push_back(fmt::format("keeps {} of {} rows", fusion->find(id)->held, fusion->find(id)->rows));
    std::vector<std::string> work;
    for (const auto& [effort, count] : kernel.work.counts)
        if (count > 0)
            work.push_back(fmt::format("{} {:.0f}", effortName(effort), count));
    parts.push_back(fmt::format("work: {}, passes {:.0f}", joined(work, ", "), kernel.work.constantPasses));
    parts.push_back(fmt::format("about {} bytes of code", codeBytes(kernel.code, blueprint.options.target)));
    return joined(parts, "; ");
}

} // namespace

std::string scheduleText(const Blueprint& blueprint)
{
    std::string text =
        fmt::format("arena: {} bytes\nconstants: {} bytes\n", blueprint.arena.bytes, blueprint.arrayBytes);
    for (const Stage& stage : blueprint.schedule.stages) {
        text += stage.steps    ? fmt::format("for {} steps:\n", *stage.steps)
                : stage.fusion ? fmt::format("row by row, for {} ticks:\n", stage.fusion->ticks)
                               : "once:\n";
        for (const NodeId id : stage.nodes)
            if (const Node& node = blueprint.graph()[id]; !node.is<op::Constant>())
                text += fmt::format("  %{} \"{}\" at {}: {}\n", id, commentText(node.name), blueprint.arena.tensors[id],
                                    kernelLine(blueprint, id));
    }
    return text;
}

} // namespace binpoint::c
