#pragma once

#include "codegen/c/schedule/sharing.h"

#include <algorithm>

namespace binpoint::c {

/// Which rows of its operands a row of a node's result needs: for row r, those from r * stride - padBefore to
/// r * stride + reach. A row is one index of axis 1.
struct RowUse {
    int stride = 1;
    int padBefore = 0;
    int reach = 0;
    bool isPadded = false;

    /// Whether each row comes from the operands' same row alone.
    bool isPointwise() const { return stride == 1 && reach == 0 && !isPadded; }
    int firstRow(int row) const { return std::max(row * stride - padBefore, 0); }
};

/// Layers that take turns, a row at a time. A clock ticks, and each layer computes its next row at its own pace. A
/// tensor that nothing else needs is then only a line buffer of its latest rows, so no row is computed twice.
struct Fusion {
    struct Member {
        NodeId node = 0;
        NodeId owner = 0; ///< of its memory: itself, unless it is only a view
        RowUse use;
        int rows = 1;
        int period = 1; ///< ticks from one row to the next
        int delay = 0;  ///< the tick of row 0
        int held = 1;   ///< rows in memory; a line buffer drops its first to make room for the next

        int tickOf(int row) const { return row * period + delay; }
        bool isWhole() const { return held == rows; }
        /// When the reader computes its row r, this one has come as far as its own row r * stride plus so many.
        int lagBehind(const Member& reader) const { return (reader.delay - delay) / period; }
    };

    std::vector<Member> members; ///< in running order
    int ticks = 0;

    /// Null if the node is no member.
    const Member* find(NodeId id) const;
    /// The member in whose memory the node lies, or null.
    const Member* writerOf(NodeId id) const;
};

/// Whether the node's operand has rows that it goes through, as against one that serves them all.
bool advances(const Graph& graph, NodeId id, NodeId operand);

/// Works out which runs of a program's nodes can be fused.
class Fuser {
public:
    Fuser(const Program& program, const std::vector<Home>& homes, bool inputByRows);

    /// Nothing if the node cannot be a member. A Constant does not stand in the way, but is none.
    const std::optional<RowUse>& useOf(NodeId id) const { return m_uses[id]; }
    /// Nothing if they do not all hang together, at paces that agree. Each must have a use, or be a Constant.
    std::optional<Fusion> fuse(NodeId first, NodeId last) const;

private:
    bool isWholeView(NodeId id) const;
    std::optional<RowUse> findUse(NodeId id) const;
    bool setPeriods(Fusion& fusion) const;
    void setDelays(Fusion& fusion) const;
    void setHeldRows(Fusion& fusion) const;

    const Program& m_program;
    const Graph& m_graph;
    const std::vector<Home>& m_homes;
    std::vector<std::vector<NodeId>> m_readers;
    std::vector<NodeId> m_owners; ///< by node: through views of a whole tensor
    std::vector<std::optional<RowUse>> m_uses;
};

/// How far before the memory of `overwritten`, which dies in the fusion, the whole result of a member must start.
std::int64_t leadOver(const Program& program, const std::vector<Home>& homes, const Fusion& fusion,
                      const Fusion::Member& result, NodeId overwritten);

/// A pointwise node as the last of a program of its own, in which every tensor has one row.
Program oneRowOf(const Program& program, NodeId id);

} // namespace binpoint::c
