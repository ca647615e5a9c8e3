#include "codegen/c/schedule/schedule.h"

#include "codegen/c/kernel_sets/kernel_set.h"
#include "codegen/c/kernels/portable.h"

namespace binpoint::c {
namespace {

std::vector<Stage> stagesInGraphOrder(const Graph& graph)
{
    std::vector<Stage> stages;
    for (NodeId id = 0; id < graph.size(); ++id) {
        if (id == 0 || graph[id].loop != graph[id - 1].loop)
            stages.push_back({{}, graph[id].loop < 0 ? std::nullopt : std::optional(graph.repeats(id))});
        stages.back().nodes.push_back(id);
    }
    return stages;
}

} // namespace

std::vector<NodeId> Schedule::order() const
{
    std::vector<NodeId> nodes;
    for (const Stage& stage : stages)
        nodes.insert(nodes.end(), stage.nodes.begin(), stage.nodes.end());
    return nodes;
}

Layer Schedule::layer(const Program& program, NodeId id) const
{
    return {program, id, optimize, homes[id].pitch, homes[id].operandsInPlace, homes[id].ring};
}

Schedule makeSchedule(const Program& program, const ExportOptions& options, bool joinConcats)
{
    const Graph& graph = *program.graph;
    const KernelSet kernelSet = kernelSetFor(options.target);
    Schedule schedule{options.optimize, stagesInGraphOrder(graph), shareMemory(program, options.optimize, joinConcats),
                      std::vector<Kernel>(graph.size())};
    for (NodeId id = 0; id < graph.size(); ++id) {
        if (schedule.homes[id].isView)
            continue;
        const Layer layer = schedule.layer(program, id);
        std::optional<Kernel> faster =
            program.isFloat() && !kernelSet.hasFloatKernels ? std::nullopt : kernelSet.kernel(layer);
        schedule.kernels[id] = faster ? std::move(*faster) : portableKernel(layer);
    }
    return schedule;
}

} // namespace binpoint::c
