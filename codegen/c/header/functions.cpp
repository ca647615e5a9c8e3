#include "codegen/c/header/functions.h"

#include "codegen/c/header/rows.h"
#include "codegen/c/kernel_sets/kernel_set.h"
#include "codegen/c/text/flash_reads.h"

#include <algorithm>

namespace binpoint::c {
namespace {

/// Shows each of a kernel's parameters to `take`, with a function that gives the argument for it.
template <class Take>
void forEachParameter(const Blueprint& blueprint, NodeId id, Take take)
{
    const Kernel& kernel = blueprint.schedule.kernels[id];
    const Layer layer{blueprint.program(), id};
    for (int operand = 0; operand < std::ssize(kernel.operands); ++operand)
        if (kernel.operands[operand].pattern != Access::Pattern::Unread)
            take(fmt::format("const {} *{}", arenaTypeName(layer.operandType(operand)), layer.operandName(operand)),
                 [&](Printer& printer) { return operandPointer(printer, id, layer.node().inputs[operand]); });
    take(arenaTypeName(layer.type()) + " *out", [&](Printer& printer) { return resultPointer(printer, id); });
    for (std::size_t i = 0; i < kernel.constants.size(); ++i)
        take(fmt::format("const {} *{}", typeName(kernel.constants[i].numbers->type), kernel.constants[i].name),
             [&](Printer& printer) { return printer.arrayPointer(blueprint.kernelArrays[id][i]); });
    for (std::size_t i = 0; i < kernel.scratch.size(); ++i)
        take(arenaTypeName(kernel.scratch[i].type) + " *" + kernel.scratch[i].name, [&](Printer& printer) {
            return printer.arenaPointer(blueprint.arena.scratch[id][i], kernel.scratch[i].type, id,
                                        kernel.scratch[i].name);
        });
    if (blueprint.schedule.homes[id].ring)
        take(arenaTypeName(Type::I32) + " *cursor", [&](Printer& printer) {
            return printer.arenaPointer(blueprint.arena.cursors[id], Type::I32, blueprint.schedule.homes[id].owner,
                                        "cursor");
        });
    if (kernel.readsStep)
        take("int step", [](Printer&) { return std::string("step"); });
    if (kernel.readsRow)
        take("int row", [](Printer&) { return std::string("row"); });
}

/// The names of the kernel's parameters that point to constants.
std::set<std::string> constantsOf(const Blueprint& blueprint, NodeId id)
{
    const Layer layer{blueprint.program(), id};
    std::set<std::string> names;
    for (const Constant& constant : blueprint.schedule.kernels[id].constants)
        names.insert(constant.name);
    for (int operand = 0; operand < std::ssize(layer.node().inputs); ++operand)
        if (blueprint.arrayOf.contains(layer.node().inputs[operand]))
            names.insert(layer.operandName(operand));
    return names;
}

} // namespace

Functions::Functions(const Blueprint& blueprint)
{
    add(blueprint);
    if (blueprint.push)
        add(blueprint.push->blueprint);
}

void Functions::add(const Blueprint& blueprint)
{
    for (const NodeId id : blueprint.schedule.order()) {
        const Kernel& kernel = blueprint.schedule.kernels[id];
        if (kernel.isIdle())
            continue;
        KernelText text = kernel.write(blueprint.schedule.layer(blueprint.program(), id));
        for (std::string& definition : text.support)
            if (std::ranges::count(m_support, definition) == 0)
                m_support.push_back(std::move(definition));

        Function function{{}, {}, std::move(text.body)};
        forEachParameter(blueprint, id,
                         [&](const std::string& parameter, const auto&) { function.parameters.push_back(parameter); });
        if (kernelSetFor(blueprint.options.target).readsFlashApart)
            function.body = withFlashReads(function.body, joined(function.parameters, ","), constantsOf(blueprint, id));
        const auto [entry, isNew] = m_byText.try_emplace(joined(function.parameters, ",") + function.body,
                                                         static_cast<int>(m_functions.size()));
        if (isNew) {
            function.name = fmt::format("{}_{}", kernel.name, ++m_named[kernel.name]);
            m_functions.push_back(std::move(function));
        }
        m_functionOf[{&blueprint, id}] = entry->second;
    }
}

std::string Functions::print(Printer& printer) const
{
    std::vector<std::string> texts;
    for (const std::string& text : m_support)
        texts.push_back(printer.code(text));
    for (const Function& function : m_functions) {
        std::vector<std::string> parameters;
        for (const std::string& parameter : function.parameters)
            parameters.push_back(printer.code(parameter));
        const std::string head = call(printer.code("MODEL_KERNEL void model_" + function.name), parameters);
        texts.push_back(printer.part("kernel", {{"head", head}, {"body", printer.code(function.body)}}));
    }
    return joined(texts, "\n\n");
}

std::string Functions::callFor(Printer& printer, NodeId id, int depth) const
{
    std::vector<std::string> arguments;
    forEachParameter(printer.blueprint, id,
                     [&](const std::string&, const auto& argument) { arguments.push_back(argument(printer)); });
    return call(printer.prefix.lower() + "_" + m_functions[m_functionOf.at({&printer.blueprint, id})].name, arguments,
                depth);
}

} // namespace binpoint::c
