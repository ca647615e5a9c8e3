#include "codegen/c/memory/arena.h"

#include "codegen/c/memory/placement.h"

#include <algorithm>
#include <set>

namespace binpoint::c {
namespace {

/// The elements that a ring needs besides its tensor's own.
struct Spare {
    int before = 0;
    int all = 0;
};

Spare spareOf(const Program& program, NodeId id, const Home& home)
{
    if (!home.ring)
        return {};
    const int before = Ring::cursorBytes / typeBytes(tensorType(program, id)) + home.ring->spare;
    return {before, before + home.ring->period - home.ring->hop};
}

/// Turns tensors and scratch arrays into blocks with lifetimes.
class Lifetimes {
public:
    Lifetimes(const Program& program, const Schedule& schedule)
        : m_graph(*program.graph), m_homes(schedule.homes), m_order(schedule.order()), m_place(m_order.size()),
          m_stageOf(m_order.size()), m_blockOf(m_order.size(), -1)
    {
        for (int place = 0; place < std::ssize(m_order); ++place)
            m_place[m_order[place]] = place;
        for (const Stage& stage : schedule.stages)
            for (const NodeId id : stage.nodes)
                m_stageOf[id] = &stage;
        for (const NodeId id : m_order)
            if (m_homes[id].owner == id && !m_graph[id].is<op::Constant>())
                m_blockOf[id] =
                    add(id, heldElements(id) + spareOf(program, id, m_homes[id]).all, tensorType(program, id), false);
        for (const NodeId id : m_order)
            addWrite(id);
        for (const NodeId id : m_order)
            addReads(id);
        for (const Port& output : m_graph.outputs)
            keep(output.node, after(m_order.back()));
        for (const Stage& stage : schedule.stages)
            if (stage.fusion)
                keepThroughFusion(stage);
    }

    /// Returns the new block.
    int add(NodeId id, int count, Type type, bool scratch)
    {
        blocks.push_back({std::int64_t{count} * typeBytes(type), during(id), during(id), std::max(typeBytes(type), 4)});
        buffers.push_back({id, scratch});
        return static_cast<int>(blocks.size()) - 1;
    }

    /// Lets the node's result overwrite each block that dies here, if the kernel allows it for every operand in there.
    void addOverwrites(NodeId id, const Kernel& kernel)
    {
        if (m_blockOf[id] < 0 || m_stageOf[id]->fusion || blocks[m_blockOf[id]].first != during(id))
            return;
        Block& result = blocks[m_blockOf[id]];
        std::map<int, std::int64_t> leads;
        const std::vector<NodeId>& operands = m_graph[id].inputs;
        for (int operand = 0; operand < std::ssize(operands); ++operand) {
            const int block = blockOf(operands[operand]);
            if (block < 0 || block == m_blockOf[id] || blocks[block].last != during(id))
                continue;
            const std::optional<std::int64_t> lead = kernel.isIdle() ? std::nullopt : kernel.operands[operand].lead;
            leads[block] = std::max(leads[block], lead.value_or(result.bytes));
        }
        for (const auto& [block, lead] : leads)
            if (lead < result.bytes)
                result.overwrites.push_back({block, lead});
    }

    /// Likewise for each whole result of a fusion.
    void addOverwrites(const Program& program, const Stage& stage, const Fusion& fusion)
    {
        std::set<NodeId> dying;
        for (const Fusion::Member& member : fusion.members)
            for (const NodeId operand : m_graph[member.node].inputs)
                if (const int block = blockOf(operand);
                    block >= 0 && !fusion.writerOf(operand) && blocks[block].last == during(stage.nodes.back()))
                    dying.insert(m_homes[operand].owner);
        for (const Fusion::Member& member : fusion.members) {
            if (member.owner != member.node || !member.isWhole())
                continue;
            Block& result = blocks[m_blockOf[member.node]];
            for (const NodeId owner : dying)
                if (const std::int64_t lead = leadOver(program, m_homes, fusion, member, owner); lead < result.bytes)
                    result.overwrites.push_back({m_blockOf[owner], lead});
        }
    }

    /// -1 for a Constant.
    int blockOf(NodeId id) const { return m_blockOf[m_homes[id].owner]; }
    NodeId firstUser(const Block& block) const { return m_order[(block.first + 1) / 2]; }
    NodeId lastUser(const Block& block) const { return m_order[block.last / 2]; }

    std::vector<Block> blocks;
    std::vector<ArenaBuffer> buffers; ///< by block

private:
    // Time has two moments for each node, so that a tensor can outlast a node without meeting the next.
    int during(NodeId id) const { return 2 * m_place[id]; }
    int after(NodeId id) const { return 2 * m_place[id] + 1; }

    int heldElements(NodeId id) const
    {
        const std::optional<Fusion>& fusion = m_stageOf[id]->fusion;
        const Fusion::Member* member = fusion ? fusion->find(id) : nullptr;
        return member ? m_graph[id].size() / member->rows * member->held : m_graph[id].size();
    }

    void keepThroughFusion(const Stage& stage)
    {
        for (const NodeId id : stage.nodes)
            for (const NodeId end : {stage.nodes.front(), stage.nodes.back()}) {
                keep(id, during(end));
                for (const NodeId operand : m_graph[id].inputs)
                    keep(operand, during(end));
            }
    }

    void keep(NodeId id, int moment)
    {
        if (const int block = blockOf(id); block >= 0) {
            blocks[block].first = std::min(blocks[block].first, moment);
            blocks[block].last = std::max(blocks[block].last, moment);
        }
    }

    void keepThroughLoop(NodeId id, NodeId inLoop)
    {
        keep(id, during(m_stageOf[inLoop]->nodes.front()) - 1);
        keep(id, after(m_stageOf[inLoop]->nodes.back()));
    }

    void addWrite(NodeId id)
    {
        const Node& node = m_graph[id];
        keep(id, during(id));
        if (node.is<op::Input>()) {
            keep(id, 0);
        } else if (node.is<op::StepOutput>()) {
            keepThroughLoop(id, id);
        } else if (node.is<op::LoopState>()) {
            keepThroughLoop(node.inputs.back(), id);
        } else if (node.is<op::CallState>()) {
            keep(node.inputs.back(), -1);
            keep(node.inputs.back(), after(m_order.back()));
        }
    }

    void addReads(NodeId id)
    {
        for (const NodeId operand : m_graph[id].inputs) {
            keep(operand, during(id));
            const int block = blockOf(operand);
            const Stage& stage = *m_stageOf[id];
            if (stage.steps && block >= 0 && blocks[block].first < during(stage.nodes.front()))
                keepThroughLoop(operand, id);
        }
    }

    const Graph& m_graph;
    const std::vector<Home>& m_homes;
    std::vector<NodeId> m_order;
    std::vector<int> m_place;            ///< by node, in that order
    std::vector<const Stage*> m_stageOf; ///< by node
    std::vector<int> m_blockOf;          ///< by node that owns its memory
};

} // namespace

Arena planArena(const Program& program, const Schedule& schedule, int reserved, std::int64_t goal)
{
    const int nodes = program.graph->size();
    Lifetimes lifetimes(program, schedule);
    std::vector<std::vector<int>> scratchBlocks(nodes);
    for (NodeId id = 0; id < nodes; ++id) {
        lifetimes.addOverwrites(id, schedule.kernels[id]);
        for (const Scratch& scratch : schedule.kernels[id].scratch)
            scratchBlocks[id].push_back(lifetimes.add(id, scratch.count, scratch.type, true));
    }
    for (const Stage& stage : schedule.stages)
        if (stage.fusion)
            lifetimes.addOverwrites(program, stage, *stage.fusion);
    const std::vector<Block>& blocks = lifetimes.blocks;
    const Placement placement = place(blocks, goal);
    if (!isSound(blocks, placement))
        throw std::logic_error("the arena's plan lets tensors collide");

    Arena arena{roundedUp(reserved + placement.bytes, 8), {}, {}, lifetimes.buffers};
    for (NodeId id = 0; id < nodes; ++id) {
        const int block = lifetimes.blockOf(id);
        const NodeId owner = schedule.homes[id].owner;
        const std::int64_t start = block < 0 ? -1 : reserved + placement.offsets[block];
        const int before =
            spareOf(program, owner, schedule.homes[owner]).before * typeBytes(tensorType(program, owner));
        arena.tensors.push_back(block < 0 ? -1 : start + before + schedule.homes[id].offset);
        arena.cursors.push_back(schedule.homes[owner].ring ? start : -1);
        arena.scratch.emplace_back();
        for (const int scratch : scratchBlocks[id])
            arena.scratch.back().push_back(reserved + placement.offsets[scratch]);
    }
    for (std::size_t block = 0; block < blocks.size(); ++block) {
        ArenaBuffer& buffer = arena.buffers[block];
        buffer.offset = static_cast<int>(reserved + placement.offsets[block]);
        buffer.bytes = static_cast<int>(blocks[block].bytes);
        buffer.firstUse = lifetimes.firstUser(blocks[block]);
        buffer.lastUse = lifetimes.lastUser(blocks[block]);
    }
    return arena;
}

} // namespace binpoint::c
