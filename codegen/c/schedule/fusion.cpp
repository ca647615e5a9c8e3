#include "codegen/c/schedule/fusion.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

namespace binpoint::c {
namespace {

std::int64_t rowBytesOf(const Program& program, NodeId id, int rows)
{
    return std::int64_t{(*program.graph)[id].size()} / rows * typeBytes(tensorType(program, id));
}

bool hasRows(const Node& node)
{
    return node.rank() >= 3 && node.shape[0] == 1 && node.shape[1] > 1;
}

std::optional<RowUse> useOfWindow(const Window& window, int inputs, int outputs)
{
    if (isTransposed(window))
        return std::nullopt;
    const WindowAxis& axis = window.front();
    const int reach = (axis.size - 1) * axis.dilation - axis.padBefore;
    return RowUse{axis.stride, axis.padBefore, std::max(reach, 0),
                  axis.padBefore > 0 || (outputs - 1) * axis.stride + reach >= inputs};
}

/// Whether it only moves values, and none from one row to another.
bool movesWithinRows(const Node& node)
{
    if (const auto* concat = node.as<op::Concat>())
        return concat->axis > 1;
    if (const auto* transpose = node.as<op::Transpose>())
        return transpose->order[1] == 1;
    return node.is<op::Pad, op::Reshape>();
}

bool computesWithinRows(const Node& node)
{
    if (const auto* softmax = node.as<op::Softmax>())
        return softmax->axes.first > 1;
    if (const auto* normalize = node.as<op::Normalize>())
        return normalize->axes.first > 1;
    if (const auto* reduce = node.as<op::Reduce>())
        return reduce->axes.first > 1;
    return node.is<op::Dense, op::Binary, op::Unary>();
}

} // namespace

const Fusion::Member* Fusion::find(NodeId id) const
{
    const auto found = std::ranges::lower_bound(members, id, {}, &Member::node);
    return found != members.end() && found->node == id ? &*found : nullptr;
}

const Fusion::Member* Fusion::writerOf(NodeId id) const
{
    const Member* member = find(id);
    return member ? find(member->owner) : nullptr;
}

bool advances(const Graph& graph, NodeId id, NodeId operand)
{
    return !graph[id].is<op::Binary>() || graph[operand].shape[1] > 1;
}

Fuser::Fuser(const Program& program, const std::vector<Home>& homes, bool inputByRows)
    : m_program(program), m_graph(*program.graph), m_homes(homes), m_readers(m_graph.readers())
{
    for (NodeId id = 0; id < m_graph.size(); ++id) {
        m_owners.push_back(isWholeView(id) ? m_owners[m_graph[id].inputs[0]] : id);
        m_uses.push_back(m_graph[id].is<op::Input>() && !inputByRows ? std::nullopt : findUse(id));
    }
}

bool Fuser::isWholeView(NodeId id) const
{
    const Node& node = m_graph[id];
    return m_homes[id].isView && !node.is<op::CallState>() && m_graph[node.inputs[0]].size() == node.size();
}

std::optional<RowUse> Fuser::findUse(NodeId id) const
{
    const Node& node = m_graph[id];
    const auto carries = [&](NodeId reader) { return m_graph[reader].is<op::LoopState, op::CallState>(); };
    if (node.loop >= 0 || !hasRows(m_graph[m_owners[id]]) || std::ranges::any_of(m_readers[id], carries))
        return std::nullopt;
    if (m_owners[id] != id)
        return m_homes[m_homes[id].owner].ring ? std::nullopt : std::optional(RowUse{});
    if (m_homes[id].owner != id || std::ranges::count(m_homes[id].operandsInPlace, true) > 0)
        return std::nullopt;
    if (node.is<op::Input>())
        return RowUse{};
    if (const auto* conv = node.as<op::Conv>())
        return useOfWindow(conv->window, m_graph[node.inputs[0]].shape[1], node.shape[1]);
    if (const auto* pool = node.as<op::Pool>())
        return useOfWindow(pool->window, m_graph[node.inputs[0]].shape[1], node.shape[1]);

    const bool moves = movesWithinRows(node);
    // Copies go by words, which must be aligned.
    const auto suits = [&](NodeId tensor) {
        return !advances(m_graph, id, tensor) ||
               (hasRows(m_graph[tensor]) && m_graph[tensor].shape[1] == node.shape[1] &&
                (!moves || rowBytesOf(m_program, tensor, node.shape[1]) % 4 == 0));
    };
    if ((moves || computesWithinRows(node)) && suits(id) && std::ranges::all_of(node.inputs, suits))
        return RowUse{};
    return std::nullopt;
}

std::optional<Fusion> Fuser::fuse(NodeId first, NodeId last) const
{
    Fusion fusion;
    for (NodeId id = first; id <= last; ++id)
        if (m_uses[id])
            fusion.members.push_back({id, m_owners[id], m_uses[id].value_or(RowUse{}), m_graph[m_owners[id]].shape[1]});
    for (const Fusion::Member& member : fusion.members)
        for (const NodeId operand : m_graph[member.node].inputs)
            if (const Fusion::Member* source = fusion.find(operand);
                source && member.owner == member.node &&
                (m_graph[operand].shape[1] != source->rows || m_graph[operand].shape[0] != 1))
                return std::nullopt; // a view has cut the rows anew
    if (!setPeriods(fusion))
        return std::nullopt;
    setDelays(fusion);
    setHeldRows(fusion);
    return fusion;
}

bool Fuser::setPeriods(Fusion& fusion) const
{
    constexpr double longestPeriod = 1024;
    std::vector<double> periods(fusion.members.size());
    periods.front() = 1;
    for (bool spreads = true; std::exchange(spreads, false);) {
        for (std::size_t place = 0; place < periods.size(); ++place) {
            const Fusion::Member& member = fusion.members[place];
            for (const NodeId operand : m_graph[member.node].inputs) {
                const Fusion::Member* source = fusion.find(operand);
                if (!source)
                    continue;
                double& own = periods[place];
                double& other = periods[source - fusion.members.data()];
                spreads = spreads || (own == 0) != (other == 0);
                own = own == 0 ? other * member.use.stride : own;
                other = other == 0 ? own / member.use.stride : other;
                if (own != other * member.use.stride)
                    return false;
            }
        }
    }
    const double shortest = std::ranges::min(periods);
    for (std::size_t place = 0; place < periods.size(); ++place) {
        const double period = shortest > 0 ? periods[place] / shortest : 0;
        if (period < 1 || period > longestPeriod || period != std::floor(period))
            return false;
        fusion.members[place].period = static_cast<int>(period);
    }
    return true;
}

void Fuser::setDelays(Fusion& fusion) const
{
    for (Fusion::Member& member : fusion.members)
        for (const NodeId operand : m_graph[member.node].inputs)
            if (const Fusion::Member* source = fusion.find(operand))
                member.delay = std::max(member.delay, source->tickOf(member.use.reach));
    // A layer whose operands are all there can wait until its rows are needed, so that fewer are kept.
    for (Fusion::Member& member : fusion.members) {
        std::optional<int> latest;
        for (const NodeId id : m_readers[member.node])
            if (const Fusion::Member* reader = fusion.find(id))
                latest = std::min(latest.value_or(INT_MAX), reader->delay - member.period * reader->use.reach);
        if (std::ranges::none_of(m_graph[member.node].inputs, [&](NodeId operand) { return fusion.find(operand); }))
            member.delay = latest.value_or(0);
        fusion.ticks = std::max(fusion.ticks, member.tickOf(member.rows - 1) + 1);
    }
}

void Fuser::setHeldRows(Fusion& fusion) const
{
    for (const Fusion::Member& member : fusion.members) {
        const Fusion::Member* found = fusion.find(member.owner);
        if (!found)
            continue;
        Fusion::Member& owner = fusion.members[found - fusion.members.data()];
        int held = m_graph.isOutput(member.node) ? owner.rows : owner.held;
        for (const NodeId id : m_readers[member.node]) {
            const Fusion::Member* reader = fusion.find(id);
            held = std::max(held, reader ? owner.lagBehind(*reader) + reader->use.padBefore + 1 : owner.rows);
        }
        owner.held = std::min(held, owner.rows);
    }
    for (Fusion::Member& member : fusion.members) {
        const Fusion::Member* owner = fusion.find(member.owner);
        member.held = owner ? owner->held : member.rows;
    }
}

std::int64_t leadOver(const Program& program, const std::vector<Home>& homes, const Fusion& fusion,
                      const Fusion::Member& result, NodeId overwritten)
{
    const Graph& graph = *program.graph;
    const std::int64_t written = rowBytesOf(program, result.node, result.rows);
    std::int64_t lead = 0;
    for (const Fusion::Member& reader : fusion.members) {
        for (const NodeId operand : graph[reader.node].inputs) {
            if (homes[operand].owner != overwritten)
                continue;
            const int rows = reader.owner == reader.node ? graph[operand].shape[1] : reader.rows;
            const std::int64_t read = advances(graph, reader.node, operand) ? rowBytesOf(program, operand, rows) : 0;
            for (int row = 0, next = 0; row < result.rows; ++row) {
                while (std::pair(reader.tickOf(next), reader.node) < std::pair(result.tickOf(row), result.node))
                    ++next;
                if (next < reader.rows)
                    lead = std::max(lead, (row + 1) * written - reader.use.firstRow(next) * read);
            }
        }
    }
    return lead;
}

Program oneRowOf(const Program& program, NodeId id)
{
    Graph graph;
    Program row;
    const auto add = [&](Node node, const auto& arithmetic) {
        node.shape[1] = 1;
        graph.nodes.push_back(std::move(node));
        if (!program.isFloat())
            row.arithmetic.push_back(arithmetic());
    };
    Node node = (*program.graph)[id];
    for (NodeId& operand : node.inputs) {
        const Node& original = (*program.graph)[operand];
        add({original.is<op::Constant>() ? original.operation : op::Input{}, {}, original.shape},
            [&] { return Arithmetic{program.format(operand)}; });
        operand = graph.size() - 1;
    }
    if (auto* reshape = std::get_if<op::Reshape>(&node.operation))
        reshape->shape[1] = 1;
    add(std::move(node), [&] { return program.arithmetic[id]; });
    row.graph = std::make_shared<const Graph>(std::move(graph));
    return row;
}

} // namespace binpoint::c
