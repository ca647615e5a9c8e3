#include "codegen/c/blueprint.h"

#include <algorithm>

namespace binpoint::c {
namespace {

/// The arena starts with room for the pointer to external weights.
constexpr int weightsPointerBytes = 8;

/// Concatenations are free unless that takes more memory than copying does.
void chooseSchedule(Blueprint& blueprint, int reserved)
{
    const Program& program = blueprint.program();
    blueprint.schedule = makeSchedule(program, blueprint.options, true);
    blueprint.arena = planArena(program, blueprint.schedule, reserved);
    const auto joins = [](const Home& home) { return std::ranges::count(home.operandsInPlace, true) > 0; };
    if (std::ranges::none_of(blueprint.schedule.homes, joins))
        return;
    Schedule copying = makeSchedule(program, blueprint.options, false);
    if (Arena arena = planArena(program, copying, reserved); arena.bytes < blueprint.arena.bytes) {
        blueprint.schedule = std::move(copying);
        blueprint.arena = std::move(arena);
    }
}

/// Adds constant arrays to a blueprint, each only once.
class ArrayCollector {
public:
    explicit ArrayCollector(std::vector<StoredArray>& arrays) : m_arrays(arrays) {}

    /// By node, `names` has the one that its arrays are named after.
    void addAll(Blueprint& blueprint, const std::vector<NodeId>& names)
    {
        blueprint.kernelArrays.resize(blueprint.graph().size());
        for (const NodeId id : blueprint.schedule.order())
            addKernel(blueprint, id, names[id]);
        for (const Port& output : blueprint.graph().outputs)
            addTensor(blueprint, output.node, names[output.node]);
    }

private:
    /// Stores a Constant node's elements, if the node is one.
    void addTensor(Blueprint& blueprint, NodeId id, NodeId reader)
    {
        const Program& program = blueprint.program();
        const auto* constant = blueprint.graph()[id].as<op::Constant>();
        if (!constant || blueprint.arrayOf.contains(id))
            return;
        Numbers numbers = program.isFloat() ? Numbers::of(*constant->values)
                                            : Numbers::of(tensorType(program, id),
                                                          std::get<Literals>(program.arithmetic[id].rule).values);
        blueprint.arrayOf[id] = addArray({"values", std::make_shared<const Numbers>(std::move(numbers))}, reader);
    }

    void addKernel(Blueprint& blueprint, NodeId id, NodeId reader)
    {
        const Kernel& kernel = blueprint.schedule.kernels[id];
        for (std::size_t operand = 0; operand < kernel.operands.size(); ++operand)
            if (kernel.operands[operand].pattern != Access::Pattern::Unread)
                addTensor(blueprint, blueprint.graph()[id].inputs[operand], reader);
        for (const Constant& constant : kernel.constants)
            blueprint.kernelArrays[id].push_back(addArray(constant, reader));
    }

    int addArray(const Constant& constant, NodeId reader)
    {
        const Numbers& numbers = *constant.numbers;
        std::vector<int>& candidates = m_arraysByHash[std::hash<std::string>{}(numbers.bytes)];
        for (const int index : candidates) {
            StoredArray& array = m_arrays[index];
            if (array.numbers->type == numbers.type && array.numbers->bytes == numbers.bytes) {
                array.alignment = std::max(array.alignment, constant.alignment);
                return index;
            }
        }
        candidates.push_back(static_cast<int>(m_arrays.size()));
        m_arrays.push_back({constant.name, reader, constant.numbers, constant.alignment});
        return candidates.back();
    }

    std::vector<StoredArray>& m_arrays;
    std::map<std::size_t, std::vector<int>> m_arraysByHash;
};

Push pushBehind(Blueprint& whole, ArrayCollector& collector)
{
    constexpr int counterBytes = 8;
    Push push{streamed(whole.program(), *whole.options.stream), {whole.options, whole.planHash}, whole.arena.bytes};
    push.blueprint.laidOut = {push.stream.program, push.stream.origin};
    chooseSchedule(push.blueprint, static_cast<int>(push.counter) + counterBytes);
    collector.addAll(push.blueprint, push.stream.origin);
    whole.arena.bytes = push.blueprint.arena.bytes;
    whole.arena.buffers.push_back({.node = whole.graph().inputs[0].node,
                                   .scratch = true,
                                   .offset = static_cast<int>(push.counter),
                                   .bytes = static_cast<int>(whole.arena.bytes - push.counter),
                                   .firstUse = 0,
                                   .lastUse = whole.graph().size() - 1});
    return push;
}

} // namespace

Blueprint makeBlueprint(const Program& program, const ExportOptions& options)
{
    Blueprint blueprint{options, planHash(program), laidOut(program, options.layout)};
    chooseSchedule(blueprint, options.externalWeights ? weightsPointerBytes : 0);
    ArrayCollector collector(blueprint.arrays);
    collector.addAll(blueprint, identityOrder(blueprint.graph().size()));
    const auto push = options.stream ? std::make_shared<Push>(pushBehind(blueprint, collector)) : nullptr;
    for (StoredArray& array : blueprint.arrays) {
        array.offset = roundedUp(blueprint.arrayBytes, std::max(array.alignment, typeBytes(array.numbers->type)));
        blueprint.arrayBytes = array.offset + std::ssize(array.numbers->bytes);
    }
    if (push)
        push->blueprint.arrays = blueprint.arrays;
    blueprint.push = push;
    return blueprint;
}

} // namespace binpoint::c
