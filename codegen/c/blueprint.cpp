#include "codegen/c/blueprint.h"

#include <algorithm>

namespace binpoint::c {
namespace {

/// The arena starts with room for the pointer to external weights.
constexpr int weightsPointerBytes = 8;

/// Concatenations are free unless that takes more memory than copying does.
void chooseSchedule(Blueprint& blueprint)
{
    const Program& program = blueprint.program();
    const int reserved = blueprint.options.externalWeights ? weightsPointerBytes : 0;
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
    explicit ArrayCollector(Blueprint& blueprint) : m_blueprint(blueprint) {}

    /// Stores a Constant node's elements, if the node is one.
    void addTensor(NodeId id, NodeId reader)
    {
        const Program& program = m_blueprint.program();
        const auto* constant = m_blueprint.graph()[id].as<op::Constant>();
        if (!constant || m_blueprint.arrayOf.contains(id))
            return;
        Numbers numbers = program.isFloat() ? Numbers::of(*constant->values)
                                            : Numbers::of(tensorType(program, id),
                                                          std::get<Literals>(program.arithmetic[id].rule).values);
        m_blueprint.arrayOf[id] = addArray({"values", std::make_shared<const Numbers>(std::move(numbers))}, reader);
    }

    void addKernel(NodeId id)
    {
        const Kernel& kernel = m_blueprint.schedule.kernels[id];
        for (std::size_t operand = 0; operand < kernel.operands.size(); ++operand)
            if (kernel.operands[operand].pattern != Access::Pattern::Unread)
                addTensor(m_blueprint.graph()[id].inputs[operand], id);
        for (const Constant& constant : kernel.constants)
            m_blueprint.kernelArrays[id].push_back(addArray(constant, id));
    }

private:
    int addArray(const Constant& constant, NodeId reader)
    {
        std::vector<StoredArray>& arrays = m_blueprint.arrays;
        const Numbers& numbers = *constant.numbers;
        std::vector<int>& candidates = m_arraysByHash[std::hash<std::string>{}(numbers.bytes)];
        for (const int index : candidates) {
            StoredArray& array = arrays[index];
            if (array.numbers->type == numbers.type && array.numbers->bytes == numbers.bytes) {
                array.alignment = std::max(array.alignment, constant.alignment);
                return index;
            }
        }
        candidates.push_back(static_cast<int>(arrays.size()));
        arrays.push_back({constant.name, reader, constant.numbers, constant.alignment});
        return candidates.back();
    }

    Blueprint& m_blueprint;
    std::map<std::size_t, std::vector<int>> m_arraysByHash;
};

} // namespace

Blueprint makeBlueprint(const Program& program, const ExportOptions& options)
{
    Blueprint blueprint{options, planHash(program), laidOut(program, options.layout)};
    chooseSchedule(blueprint);

    ArrayCollector collector(blueprint);
    blueprint.kernelArrays.resize(blueprint.graph().size());
    for (const NodeId id : blueprint.schedule.order())
        collector.addKernel(id);
    for (const Port& output : blueprint.graph().outputs)
        collector.addTensor(output.node, output.node);

    for (StoredArray& array : blueprint.arrays) {
        array.offset = roundedUp(blueprint.arrayBytes, std::max(array.alignment, typeBytes(array.numbers->type)));
        blueprint.arrayBytes = array.offset + std::ssize(array.numbers->bytes);
    }
    return blueprint;
}

} // namespace binpoint::c
