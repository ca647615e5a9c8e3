#include "codegen/c/schedule/schedule.h"

#include "codegen/c/kernels/portable.h"

namespace binpoint::c {
namespace {

Layer layerIn(const Manner& manner, const Program& program, NodeId id, const Home& home)
{
    return {manner.oneRow ? *manner.oneRow : program,
            manner.oneRow ? manner.oneRow->graph->size() - 1 : id,
            manner.optimize,
            home.pitch,
            home.operandsInPlace,
            home.ring,
            manner.byRows};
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
    return layerIn(manners[id], program, id, homes[id]);
}

const Fusion* Schedule::fusionOf(NodeId id) const
{
    if (manners[id].byRows)
        for (const Stage& stage : stages)
            if (stage.fusion && stage.fusion->find(id))
                return &*stage.fusion;
    return nullptr;
}

Scheduler::Scheduler(const Program& program, const ExportOptions& options, Optimize sharing, bool joinConcats)
    : m_program(program), m_kernelSet(kernelSetFor(options.target)), m_isAllLean(options.optimize == Optimize::Size),
      m_homes(shareMemory(program, sharing, joinConcats)), m_fuser(program, m_homes, options.inputRows)
{
}

const std::pair<Manner, Kernel>& Scheduler::choiceFor(NodeId id, const Segment& segment)
{
    const bool isLean = segment.isLean || m_isAllLean;
    const std::optional<RowUse> use = segment.isFused ? m_fuser.useOf(id) : std::nullopt;
    const auto [entry, isNew] = m_choices.try_emplace({id, use.has_value(), isLean});
    auto& [manner, kernel] = entry->second;
    if (!isNew)
        return entry->second;
    manner = {isLean ? Optimize::Size : Optimize::Speed, use.has_value()};
    if (m_homes[id].isView || (*m_program.graph)[id].is<op::Input>())
        return entry->second;
    if (use && use->isPointwise())
        manner.oneRow = std::make_shared<const Program>(oneRowOf(m_program, id));
    const Layer layer = layerIn(manner, m_program, id, m_homes[id]);
    std::optional<Kernel> faster =
        m_program.isFloat() && !m_kernelSet.hasFloatKernels ? std::nullopt : m_kernelSet.kernel(layer);
    kernel = faster ? std::move(*faster) : portableKernel(layer);
    kernel.readsRow = use && use->isPadded;
    return entry->second;
}

Schedule Scheduler::schedule(const std::vector<Segment>& segments)
{
    const Graph& graph = *m_program.graph;
    std::vector<Segment> segmentOf(graph.size());
    for (const Segment& segment : segments)
        std::fill(segmentOf.begin() + segment.first, segmentOf.begin() + segment.last + 1, segment);

    Schedule schedule{.homes = m_homes};
    for (NodeId id = 0; id < graph.size(); ++id) {
        const Segment& segment = segmentOf[id];
        if (segment.isFused && id == segment.first)
            schedule.stages.push_back({.fusion = m_fuser.fuse(segment.first, segment.last).value()});
        else if (!segment.isFused && (id == 0 || graph[id].loop != graph[id - 1].loop || segmentOf[id - 1].isFused))
            schedule.stages.push_back({{}, graph[id].loop < 0 ? std::nullopt : std::optional(graph.repeats(id))});
        schedule.stages.back().nodes.push_back(id);
        const auto& [manner, kernel] = choiceFor(id, segment);
        schedule.manners.push_back(manner);
        schedule.kernels.push_back(kernel);
    }
    return schedule;
}

} // namespace binpoint::c
