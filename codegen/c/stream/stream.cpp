#include "codegen/c/stream/stream.h"

#include "codegen/c/stream/flow.h"
#include "model/base/overloaded.h"
#include "model/graph/operation_facts.h"
#include "model/graph/shape_rules.h"

#include <climits>
#include <utility>

namespace binpoint::c {

// A streamed tensor is never whole. Its steady rows lie in a cache, to which each push adds the new ones. The rows
// before and after those touch padding, so each push computes them anew.
namespace {

struct Rows {
    int first = 0;
    int end = 0;

    int count() const { return end - first; }
};

/// A node of the push that holds these rows of an original tensor.
struct Piece {
    NodeId node = 0;
    Rows rows;
};

class StreamBuilder {
public:
    /// By node, `oldest` is the first steady row that any reader wants, if that is known.
    StreamBuilder(const Program& program, const Flows& flows, std::vector<int> oldest)
        : m_old(*program.graph), m_arithmetic(program.arithmetic), m_flows(flows.byNode), m_oldest(std::move(oldest)),
          m_wanted(m_old.size(), INT_MAX), m_pieces(m_old.size()), m_whole(m_old.size(), -1)
    {
        m_stream.program = {.preprocessing = program.preprocessing, .profile = program.profile};
        m_new.loops = m_old.loops;
        addInput();
        for (NodeId id = 0; id < m_old.size(); ++id)
            if (m_old[id].is<op::Constant>())
                m_whole[id] = append(m_old[id], id);
        for (NodeId id = 0; id < m_old.size(); ++id)
            if (m_flows[id])
                addPieces(id);
        m_stream.firstWhole = m_new.size();
        addWholeNodes();
    }

    const std::vector<int>& oldestWanted() const { return m_wanted; }

    Stream finish() &&
    {
        m_stream.program.graph = std::make_shared<const Graph>(std::move(m_new));
        return std::move(m_stream);
    }

private:
    NodeId append(Node node, NodeId origin)
    {
        m_new.nodes.push_back(std::move(node));
        m_stream.origin.push_back(origin);
        if (!m_arithmetic.empty())
            m_stream.program.arithmetic.push_back(m_arithmetic[origin]);
        return m_new.size() - 1;
    }

    /// It moves the original's elements as they are.
    NodeId appendMove(Operation operation, std::vector<NodeId> inputs, NodeId origin, const char* part)
    {
        Node node{.operation = std::move(operation),
                  .inputs = std::move(inputs),
                  .isIndex = m_old[origin].isIndex,
                  .name = m_old[origin].name + ":" + part};
        node.shape = resultShape(m_new, node);
        const NodeId id = append(node, origin);
        if (!m_arithmetic.empty()) {
            const QFormat format = m_arithmetic[origin].format;
            const bool joins = node.is<op::Concat>();
            m_stream.program.arithmetic[id] = {
                format,
                format.lowest(),
                {format.highest()},
                {joins ? Rescales::By::Operand : Rescales::By::Node,
                 std::vector(joins ? node.inputs.size() : 1, Rescale{.zeroPoint = format.zeroPoint})},
                format.isLong() ? 64 : 32};
        }
        return id;
    }

    NodeId sliced(NodeId id, Rows rows, NodeId origin, const char* part)
    {
        const int axis = m_flows[origin]->axis;
        op::Slice slice{std::vector(m_new[id].rank(), 0), std::vector(m_new[id].rank(), 1), m_new[id].shape};
        slice.starts[axis] = rows.first;
        slice.shape[axis] = rows.count();
        return slice.shape == m_new[id].shape ? id : appendMove(std::move(slice), {id}, origin, part);
    }

    /// So many of the rows that the node gave in earlier pushes, and then its own.
    NodeId withPast(NodeId fresh, int past, NodeId origin)
    {
        if (past == 0)
            return fresh;
        const int axis = m_flows[origin]->axis;
        Shape shape = m_new[fresh].shape;
        const int hop = std::exchange(shape[axis], past);
        const NodeId state = appendMove(op::CallState{shape}, {}, origin, "past");
        const NodeId joined = appendMove(op::Concat{axis}, {state, fresh}, origin, "cache");
        const NodeId next = sliced(joined, {hop, hop + past}, origin, "kept");
        m_new[state].inputs = {next};
        return joined;
    }

    NodeId rowsOf(NodeId id, Rows rows)
    {
        const Flow& flow = *m_flows[id];
        if (rows.first < flow.steadyTo && rows.end > flow.steadyFrom)
            m_wanted[id] = std::min(m_wanted[id], std::max(rows.first, flow.steadyFrom));
        std::vector<NodeId> parts;
        for (const auto& [node, held] : m_pieces[id])
            if (const Rows shared{std::max(rows.first, held.first), std::min(rows.end, held.end)}; shared.count() > 0)
                parts.push_back(sliced(node, {shared.first - held.first, shared.end - held.first}, id, "rows"));
        return parts.size() == 1 ? parts[0] : appendMove(op::Concat{flow.axis}, parts, id, "joined");
    }

    NodeId firstStreamedOperand(NodeId id) const
    {
        return *std::ranges::find_if(m_old[id].inputs, [&](NodeId input) { return m_flows[input].has_value(); });
    }

    /// The operand's rows under these, with those that lie in its padding.
    Rows reachOf(NodeId id, Rows rows) const
    {
        const WindowAxis& window = m_flows[id]->window;
        return {rows.first * window.stride - window.padBefore,
                (rows.end - 1) * window.stride - window.padBefore + spanOf(window)};
    }

    Rows operandRowsOf(NodeId id, Rows rows) const
    {
        const NodeId operand = firstStreamedOperand(id);
        const int length = m_old[operand].shape[m_flows[operand]->axis];
        Rows reach = reachOf(id, rows);
        if (const auto* spectrum = m_old[id].as<op::Spectrum>();
            spectrum && m_flows[id]->axis == 1 && spectrum->border != op::Spectrum::Border::Zeros)
            reach = {std::min(reach.first, 2 * length - 1 - reach.end), std::max(reach.end, 1 - reach.first)};
        return {std::max(reach.first, 0), std::min(reach.end, length)};
    }

    /// Those rows of the node, or with `ahead`, what they will be once the operand has moved on by so many rows.
    NodeId computed(NodeId id, Rows rows, int ahead = 0)
    {
        const Rows read = operandRowsOf(id, rows);
        const int axis = m_flows[id]->axis;
        const int before = read.first - reachOf(id, rows).first;
        const int after = reachOf(id, rows).end - read.end;
        Node node = m_old[id];
        for (NodeId& input : node.inputs)
            input = m_flows[input] ? rowsOf(input, {read.first + ahead, read.end + ahead}) : m_whole[input];
        node.shape[axis] = rows.count();
        std::visit(Overloaded{[&](op::OneOf<op::Conv, op::Pool> auto& windowed) {
                                  if (axis >= 1 && axis <= std::ssize(windowed.window)) {
                                      windowed.window[axis - 1].padBefore = before;
                                      windowed.window[axis - 1].padAfter = after;
                                  }
                              },
                              [&](op::Spectrum& spectrum) {
                                  if (axis == 1) {
                                      spectrum.padBefore += before - spectrum.reach().padBefore;
                                      spectrum.padAfter = after;
                                  }
                              },
                              [&](op::Slice& slice) {
                                  slice.starts[axis] = 0;
                                  slice.shape = node.shape;
                              },
                              [&](op::OneOf<op::Reshape, op::Broadcast> auto& shaped) { shaped.shape = node.shape; },
                              [](auto&) {}},
                   node.operation);
        return append(std::move(node), id);
    }

    /// The first rows read the window's oldest. Computing them when those are new saves keeping all the rest.
    NodeId headOf(NodeId id)
    {
        const Rows rows{0, m_flows[id]->steadyFrom};
        const NodeId operand = firstStreamedOperand(id);
        const Flow& before = *m_flows[operand];
        const int early = (before.steadyTo - operandRowsOf(id, rows).end) / before.hop;
        const std::int64_t waiting =
            std::int64_t{early} * rows.count() * (m_old[id].size() / m_old[id].shape[m_flows[id]->axis]);
        if (m_old[id].inputs.size() > 1 || before.steadyFrom > 0 || early < 1 || waiting >= m_old[operand].size())
            return computed(id, rows);
        return sliced(withPast(computed(id, rows, early * before.hop), early * rows.count(), id), rows, id, "first");
    }

    void addInput()
    {
        Port port = m_old.inputs[0];
        const Flow& flow = *m_flows[port.node];
        Node node = m_old[port.node];
        node.shape[flow.axis] = flow.hop;
        if (port.normalisation)
            for (Array* array : {&port.normalisation->offset, &port.normalisation->gain})
                *array = forOneHop(*array, flow);
        port.node = append(node, port.node);
        m_new.inputs = {port};
        m_stream.axis = flow.axis;
        m_stream.hop = flow.hop;
        m_stream.hopsToFill = (flow.steadyTo + flow.hop - 1) / flow.hop;
    }

    static Array forOneHop(const Array& whole, const Flow& flow)
    {
        const AxisSplit split = splitAt(whole.shape, {flow.axis});
        Array hop{whole.shape};
        hop.shape[flow.axis] = flow.hop;
        for (int i = 0; i < std::ssize(whole.values); ++i) {
            const int row = i / split.inner % split.length;
            if (whole.values[i] != whole.values[i - row * split.inner])
                refuse("the input is normalised by its place in the window, so it cannot stream");
            if (row < flow.hop)
                hop.values.push_back(whole.values[i]);
        }
        return hop;
    }

    void addPieces(NodeId id)
    {
        const Flow& flow = *m_flows[id];
        const Rows fresh{flow.steadyTo - flow.hop, flow.steadyTo};
        const Rows tail{flow.steadyTo, m_old[id].shape[flow.axis]};
        const int oldest = m_oldest.empty() ? flow.steadyFrom : std::min(m_oldest[id], fresh.first);
        if (flow.steadyFrom > 0)
            m_pieces[id].push_back({headOf(id), {0, flow.steadyFrom}});
        const NodeId added = m_old[id].is<op::Input>() ? m_new.inputs[0].node : computed(id, fresh);
        m_pieces[id].push_back({withPast(added, fresh.first - oldest, id), {oldest, fresh.end}});
        if (tail.count() > 0)
            m_pieces[id].push_back({computed(id, tail), tail});
    }

    NodeId wholeOf(NodeId id)
    {
        if (m_whole[id] < 0 && m_flows[id])
            m_whole[id] = rowsOf(id, {0, m_old[id].shape[m_flows[id]->axis]});
        return m_whole[id];
    }

    void addWholeNodes()
    {
        std::vector<NodeId> states;
        for (NodeId first = 0, end = 0; first < m_old.size(); first = end) {
            end = m_old.loopEnd(first);
            if (m_flows[first] || m_whole[first] >= 0)
                continue;
            for (NodeId id = first; id < end; ++id) // nothing may come between a loop's nodes
                for (const NodeId input : m_old[id].inputs)
                    wholeOf(input);
            for (NodeId id = first; id < end; ++id) {
                Node node = m_old[id];
                for (NodeId& input : node.inputs)
                    input = m_whole[input];
                m_whole[id] = append(std::move(node), id);
                if (m_old[id].is<op::LoopState, op::CallState>())
                    states.push_back(id);
            }
        }
        for (const NodeId id : states) {
            // A streamed value would be written before the state had read the last one.
            const NodeId next = m_old[id].inputs.back();
            const NodeId own = m_flows[next] ? appendMove(op::Unary{}, {m_whole[next]}, next, "next") : m_whole[next];
            m_new[m_whole[id]].inputs.back() = own;
        }
        for (Port port : m_old.outputs) {
            port.node = wholeOf(port.node);
            m_new.outputs.push_back(port);
        }
    }

    const Graph& m_old;
    const std::vector<Arithmetic>& m_arithmetic;
    const std::vector<std::optional<Flow>>& m_flows;
    std::vector<int> m_oldest;
    std::vector<int> m_wanted;
    std::vector<std::vector<Piece>> m_pieces; ///< by node, in the order of their rows
    std::vector<NodeId> m_whole;              ///< by node; -1 until there is one
    Graph m_new;
    Stream m_stream;
};

} // namespace

Stream streamed(const Program& program, int hop)
{
    const Flows flows = flowsOf(*program.graph, hop);
    // A first build shows how far back each cache is read.
    Stream stream = StreamBuilder(program, flows, StreamBuilder(program, flows, {}).oldestWanted()).finish();
    stream.notices = flows.notices;
    return stream;
}

void slideIn(std::vector<float>& window, AxisSplit split, std::span<const float> hop)
{
    const std::ptrdiff_t line = std::ptrdiff_t{split.length} * split.inner;
    const std::ptrdiff_t fresh = std::ssize(hop) / split.outer;
    for (int outer = 0; outer < split.outer; ++outer) {
        const auto start = window.begin() + outer * line;
        std::copy_n(hop.begin() + outer * fresh, fresh, std::shift_left(start, start + line, fresh));
    }
}

} // namespace binpoint::c
