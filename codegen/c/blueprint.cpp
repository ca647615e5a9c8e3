#include "codegen/c/blueprint.h"

#include "codegen/c/memory/fitting.h"

#include <algorithm>

namespace binpoint::c {
namespace {

constexpr int counterBytes = 8;

/// The arena starts with room for the pointer to external weights.
int reservedBytes(const ExportOptions& options)
{
    return options.externalWeights ? 8 : 0;
}

void adopt(Blueprint& blueprint, Fit fit)
{
    blueprint.schedule = std::move(fit.schedule);
    blueprint.arena = std::move(fit.arena);
}

/// A push has no rows to fuse, and leaves a budget to the whole run.
Fit fitPush(const Program& push, ExportOptions options, std::int64_t behind)
{
    options.maxRamBytes.reset();
    return fitSchedule(push, options, static_cast<int>(behind) + counterBytes, false);
}

/// What streaming adds to the arena.
std::int64_t pushBytes(const Program& whole, const ExportOptions& options)
{
    return options.stream ? fitPush(streamed(whole, *options.stream).program, options, 0).arena.bytes : 0;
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
    Push push{streamed(whole.program(), *whole.options.stream), {whole.options, whole.planHash}, whole.arena.bytes};
    push.blueprint.laidOut = {push.stream.program, push.stream.origin};
    adopt(push.blueprint, fitPush(push.stream.program, whole.options, push.counter));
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
    Blueprint blueprint{options, planHash(program), laidOut(program, options.layout, options.inputRows)};
    ExportOptions forWhole = options;
    if (forWhole.maxRamBytes)
        *forWhole.maxRamBytes -= pushBytes(blueprint.program(), options);
    adopt(blueprint, fitSchedule(blueprint.program(), forWhole, reservedBytes(options)));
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

std::vector<SchedulePoint> scheduleCurve(const Program& program, const ExportOptions& options)
{
    const Program whole = laidOut(program, options.layout, options.inputRows).program;
    std::vector<SchedulePoint> points = schedulePoints(whole, options, reservedBytes(options));
    for (const std::int64_t more = pushBytes(whole, options); SchedulePoint & point : points)
        point.arenaBytes += more;
    return points;
}

} // namespace binpoint::c
