#include "codegen/c/schedule/sharing.h"

#include "codegen/c/kernels/result.h"
#include "model/graph/state.h"

#include <algorithm>

namespace binpoint::c {
namespace {

/// Kernels may count on this much alignment of what they read.
constexpr int alignment = 4;

bool isContiguous(const StridedView& view)
{
    const std::vector<int> strides = stridesOf(view.shape);
    for (std::size_t axis = 0; axis < strides.size(); ++axis)
        if (view.shape[axis] > 1 && view.strides[axis] != strides[axis])
            return false;
    return true;
}

class Sharing {
public:
    explicit Sharing(const Program& program)
        : m_program(program), m_graph(*program.graph), m_readers(m_graph.readers()), m_carried(m_graph.size())
    {
        for (NodeId id = 0; id < m_graph.size(); ++id) {
            const Node& node = m_graph[id];
            m_homes.push_back({id, 0, node.shape.empty() ? 1 : node.shape.back()});
            if (node.is<op::Concat>())
                m_homes.back().operandsInPlace.resize(node.inputs.size());
            if (node.is<op::LoopState, op::CallState>())
                m_carried[node.inputs.back()] = true;
        }
    }

    /// A cache joins its state and the new frames, and the end of that is its next state. All three share memory.
    void shareCache(NodeId state, Optimize optimize)
    {
        constexpr int fewestRingBytes = 64; // less is shifted as quickly as a cursor is kept
        const NodeId next = m_graph[state].inputs[0];
        const NodeId joined = m_graph[next].inputs.empty() ? next : m_graph[next].inputs[0];
        const auto* concat = m_graph[joined].as<op::Concat>();
        const std::optional<StridedView> tail = stridedView(m_graph, next);
        const int hop = m_graph[joined].size() - m_graph[state].size();
        const bool isAligned = hop * elementBytes(state) % alignment == 0;
        if (!concat || !tail || !isContiguous(*tail) || tail->offset != hop ||
            m_readers[state] != std::vector{joined} || m_graph[joined].inputs[0] != state ||
            splitAt(m_graph[joined].shape, {concat->axis}).outer != 1 || m_graph[joined].loop >= 0 ||
            m_carried[joined] || !hasOneUse(next) ||
            !std::ranges::all_of(std::array{state, joined, next}, [&](NodeId id) {
                return movesUnchanged({m_program, id}, 0);
            }))
            return;
        m_homes[state].owner = joined;
        m_homes[next] = {joined, hop * elementBytes(state), m_homes[next].pitch, true};
        m_homes[joined].operandsInPlace[0] = m_carried[joined] = true;
        const int kept = m_graph[state].size();
        if (optimize == Optimize::Speed && isAligned && kept > hop && kept * elementBytes(state) >= fewestRingBytes)
            m_homes[state].ring = m_homes[joined].ring =
                Ring{hop, roundedUp(kept + hop, hop), kept % hop == 0 ? 0 : hop};
    }

    /// A state that is done with before its next value is written needs no copy.
    void shareWithNext(NodeId state)
    {
        const NodeId next = m_graph[state].inputs[0];
        if (m_homes[state].owner == state && m_homes[next].owner == next &&
            !m_graph[next].is<op::Constant, op::Concat>() && movesUnchanged({m_program, state}, 0) &&
            isDoneWithBefore(state, next))
            m_homes[state] = {next, 0, m_homes[state].pitch, true};
    }

    void makeView(NodeId id)
    {
        const std::optional<StridedView> view = stridedView(m_graph, id);
        if (!view || !isContiguous(*view) || m_carried[id] || !movesUnchanged({m_program, id}, 0))
            return;
        const NodeId operand = m_graph[id].inputs.front();
        const int offset = view->offset * elementBytes(id);
        if (offset % alignment == 0 && !m_graph[operand].is<op::Constant>())
            m_homes[id] = {operand, offset, m_homes[id].pitch, true};
    }

    void joinOperands(NodeId id)
    {
        const Node& node = m_graph[id];
        const auto* concat = node.as<op::Concat>();
        if (!concat || m_carried[id])
            return;
        const int sliceBytes = splitAt(node.shape, {concat->axis}).inner * elementBytes(id);
        int offset = 0;
        for (int operand = 0; operand < std::ssize(node.inputs); ++operand) {
            m_homes[id].operandsInPlace[operand] = join(id, operand, offset);
            offset += m_graph[node.inputs[operand]].shape[concat->axis] * sliceBytes;
        }
    }

    /// Follows each chain of owners to its end.
    std::vector<Home> finish() &&
    {
        for (Home& home : m_homes) {
            for (; m_homes[home.owner].owner != home.owner; home.owner = m_homes[home.owner].owner)
                home.offset += m_homes[home.owner].offset;
        }
        return std::move(m_homes);
    }

private:
    int elementBytes(NodeId id) const { return typeBytes(tensorType(m_program, id)); }
    bool hasOneUse(NodeId id) const { return m_readers[id].size() == 1 && !m_graph.isOutput(id); }

    bool isDoneWithBefore(NodeId id, NodeId writer) const
    {
        return !m_graph.isOutput(id) && std::ranges::all_of(m_readers[id], [&](NodeId reader) {
            const Node& node = m_graph[reader];
            const bool readsAgain = node.loop >= 0 && node.loop == m_graph[writer].loop && !node.is<op::LoopState>();
            return reader < writer && !readsAgain && !node.is<op::CallState>() &&
                   (!stridedView(m_graph, reader) || m_carried[reader] || isDoneWithBefore(reader, writer));
        });
    }

    bool join(NodeId id, int operand, int offset)
    {
        const Node& concat = m_graph[id];
        NodeId source = concat.inputs[operand];
        bool exclusive = hasOneUse(source);
        while (m_homes[source].isView && m_graph[m_homes[source].owner].size() == m_graph[source].size()) {
            source = m_homes[source].owner;
            exclusive = exclusive && hasOneUse(source);
        }
        const Node& producer = m_graph[source];
        if (m_homes[source].owner != source || m_carried[source] || producer.loop != concat.loop ||
            producer.is<op::Input, op::Constant, op::StepOutput>() || elementBytes(source) != elementBytes(id))
            return false;
        // Rescaling in place changes the operand, so nothing else may see it.
        if (!movesUnchanged({m_program, id}, operand) && (!exclusive || producer.is<op::Concat>()))
            return false;

        const int axis = concat.as<op::Concat>()->axis;
        if (splitAt(concat.shape, {axis}).outer == 1) {
            if (offset % alignment != 0)
                return false;
        } else if (exclusive && source == concat.inputs[operand] && axis == concat.rank() - 1 && producer.weights()) {
            m_homes[source].pitch = concat.shape.back();
        } else {
            return false;
        }
        m_homes[source].owner = id;
        m_homes[source].offset = offset;
        return true;
    }

    const Program& m_program;
    const Graph& m_graph;
    std::vector<std::vector<NodeId>> m_readers;
    std::vector<bool> m_carried; ///< a state reads it on the next step or call, so it needs memory of its own
    std::vector<Home> m_homes;
};

} // namespace

std::vector<Home> shareMemory(const Program& program, Optimize optimize, bool joinConcats)
{
    Sharing sharing(program);
    for (NodeId id = 0; id < program.graph->size(); ++id) {
        if ((*program.graph)[id].is<op::CallState>()) {
            sharing.shareCache(id, optimize);
            sharing.shareWithNext(id);
        }
        sharing.makeView(id);
        if (joinConcats)
            sharing.joinOperands(id);
    }
    return std::move(sharing).finish();
}

} // namespace binpoint::c
