#include "model/base/overloaded.h"
#include "model/graph/shape_rules.h"
#include "model/passes/each_pass.h"

#include <algorithm>
#include <map>

namespace binpoint::passes {
namespace {

using Order = std::vector<int>;

/// An old node's tensor is the new node's, transposed by this order.
struct Placement {
    NodeId node = 0;
    Order order;
    std::vector<std::string> sources; ///< of the Transpose that is owed
};

/// Whether transposing moves any element, rather than just axes of length 1.
bool movesElements(const Shape& shape, Order order)
{
    std::erase_if(order, [&](int axis) { return shape[axis] == 1; });
    return !std::ranges::is_sorted(order);
}

/// The same axes in the stored tensor, if they are still neighbours there.
bool moveAxes(AxisRange& axes, const Order& order)
{
    const auto [first, last] =
        std::ranges::minmax(Order(order.begin() + axes.first, order.begin() + axes.first + axes.count));
    axes.first = first;
    return last - first + 1 == axes.count;
}

/// The operation that does the same to a tensor whose transpose is still owed, if there is one.
std::optional<Operation> beforeTranspose(Operation operation, const Order& order)
{
    const auto moveLists = [back = inverseOrder(order)](auto&... lists) {
        ((lists = permuted(lists, back)), ...);
        return true;
    };
    const auto moveAxis = [&](int& axis) {
        axis = order[axis];
        return true;
    };
    const bool possible =
        std::visit(Overloaded{[](op::Unary&) { return true; }, [](op::Binary&) { return true; },
                              [&](op::Reduce& reduce) { return moveAxes(reduce.axes, order); },
                              [&](op::Softmax& softmax) { return moveAxes(softmax.axes, order); },
                              [&](op::Normalize& normalize) { return moveAxes(normalize.axes, order); },
                              [&](op::Slice& slice) { return moveLists(slice.starts, slice.steps, slice.shape); },
                              [&](op::Pad& pad) { return moveLists(pad.before, pad.after); },
                              [&](op::Broadcast& broadcast) { return moveLists(broadcast.shape); },
                              [&](op::Concat& concat) { return moveAxis(concat.axis); },
                              [&](op::Gather& gather) { return moveAxis(gather.axis); },
                              [&](op::Interpolate& interpolate) { return moveAxis(interpolate.axis); },
                              [&](op::TopK& top) { return moveAxis(top.axis); }, [](auto&) { return false; }},
                   operation);
    return possible ? std::optional(std::move(operation)) : std::nullopt;
}

class TransposeCanceller {
public:
    explicit TransposeCanceller(const Graph& graph)
        : m_old(graph), m_readers(graph.readers()), m_placements(graph.size())
    {
    }

    Graph run() &&
    {
        m_new = {.loops = m_old.loops, .inputs = m_old.inputs, .outputs = m_old.outputs};
        for (NodeId id = 0; id < m_old.size(); ++id) {
            m_loop = m_old[id].loop;
            m_placements[id] = place(id);
            // Any transpose that is owed on a loop's next value is made while the loop still runs.
            if (m_loop >= 0 && std::ranges::any_of(m_readers[id], [&](NodeId reader) {
                    return reader <= id && m_old[reader].is<op::LoopState>();
                }))
                m_nextValues[id] = ownNode(settled(id), id);
        }
        m_loop = -1;
        for (NodeId id = 0; id < m_old.size(); ++id) {
            const NodeId state = m_placements[id].node;
            if (m_old[id].is<op::LoopState>())
                setNext(state, m_nextValues.at(m_old[id].inputs.back()));
            else if (m_old[id].is<op::CallState>())
                setNext(state, stored(m_old[id].inputs.back(), m_placements[id].order));
        }
        for (auto* ports : {&m_new.inputs, &m_new.outputs})
            for (Port& port : *ports)
                port.node = settled(port.node);
        return std::move(m_new);
    }

private:
    /// A next value is a node of its own, after the state, even where all that made it were transposes that cancelled.
    NodeId ownNode(NodeId next, NodeId old)
    {
        const bool isGiven =
            m_new[next].is<op::Input, op::Constant, op::CallState, op::LoopState>() || m_new[next].loop != m_loop;
        return isGiven ? appendMove(op::Unary{}, next, m_old[old].sources) : next;
    }

    void setNext(NodeId state, NodeId next)
    {
        if (m_new[next].is<op::Input, op::Constant, op::CallState>())
            next = appendMove(op::Unary{}, next, std::vector(m_new[state].sources));
        m_new[state].inputs.push_back(next);
    }

    /// Nothing outside sees a state, so a cache of past frames is kept in the order that its convolution wants.
    Placement placeState(NodeId id)
    {
        Node node = m_old[id];
        Order order = identityOrder(node.rank());
        for (NodeId at = id; !m_readers[at].empty() && (at == id || m_old[at].is<op::Concat, op::Pad>());) {
            const std::vector<NodeId>& readers = m_readers[at];
            const auto turning =
                std::ranges::find_if(readers, [&](NodeId reader) { return m_old[reader].is<op::Transpose>(); });
            if (turning != readers.end()) {
                order = m_old[*turning].as<op::Transpose>()->order;
                break;
            }
            at = *std::ranges::max_element(readers, {},
                                           [&](NodeId reader) { return m_old[reader].is<op::Concat, op::Pad>(); });
        }
        node.operation = op::CallState{permuted(node.shape, order)};
        node.inputs.clear();
        return {append(std::move(node)), inverseOrder(order)};
    }

    Placement place(NodeId id)
    {
        Node node = m_old[id];
        if (const auto* transpose = node.as<op::Transpose>()) {
            const Placement& operand = m_placements[node.inputs[0]];
            return {operand.node, permuted(operand.order, transpose->order), node.sources};
        }
        if (node.is<op::Reshape>())
            return placeReshape(id);
        if (node.is<op::CallState>())
            return placeState(id);
        if (node.is<op::LoopState>())
            node.inputs.pop_back();
        if (const auto found = m_permutedWeights.find(id); found != m_permutedWeights.end())
            node.setWeights(std::move(found->second));

        Placement result = node.inputs.empty() ? Placement{} : leadingOperand(node);
        const bool keepsAxes = !node.inputs.empty() && (!node.is<op::Gather>() || m_old[node.inputs[1]].rank() == 1);
        if (std::optional<Operation> moved = keepsAxes ? beforeTranspose(node.operation, result.order) : std::nullopt)
            node.operation = std::move(*moved);
        else
            result.order.clear();
        for (std::size_t i = 0; i < node.inputs.size(); ++i) {
            const bool isIndices = i == 1 && node.is<op::Gather>();
            node.inputs[i] =
                result.order.empty() || isIndices ? settled(node.inputs[i]) : stored(node.inputs[i], result.order);
        }
        if (result.order.empty())
            result.order = identityOrder(node.rank());
        result.node = append(std::move(node));
        return m_old[id].is<op::Input>() ? withChannelsLast(id, result) : result;
    }

    /// Turning an input at once puts its padding and scaling next to the first convolution, which can absorb them.
    Placement withChannelsLast(NodeId input, const Placement& placement)
    {
        if (std::ranges::find(m_old.inputs, input, &Port::node)->channelAxis != 1 || m_old[input].rank() < 3)
            return placement;
        const Order order = channelsFirstOrder(m_old[input].rank());
        m_placements[input] = placement;
        const NodeId turned = stored(input, order);
        m_transposes[{turned, order}] = placement.node;
        return {turned, order};
    }

    /// The operand whose order the others adopt: the largest that is computed, and of equals, one that owes a
    /// transpose.
    Placement leadingOperand(const Node& node) const
    {
        if (node.is<op::Gather>())
            return m_placements[node.inputs[0]];
        return m_placements[std::ranges::max(node.inputs, {}, [&](NodeId input) {
            return std::tuple(!m_old[input].is<op::Constant>(), m_old[input].size(),
                              !std::ranges::is_sorted(m_placements[input].order));
        })];
    }

    Placement placeReshape(NodeId id)
    {
        const Node& node = m_old[id];
        const Placement operand = m_placements[node.inputs[0]];
        const Shape storedShape = m_new[operand.node].shape;
        const Order identity = identityOrder(node.rank());
        if (!movesElements(storedShape, operand.order) || permuteDenseReaders(id))
            return {reshaped(operand.node, node.shape, node.sources), identity};
        if (withoutOnes(node.shape) != withoutOnes(m_old[node.inputs[0]].shape))
            return {reshaped(settled(node.inputs[0]), node.shape, node.sources), identity};

        // Only axes of length 1 come or go. They stay where they are, and the others keep their stored order.
        Order longAxes = operand.order;
        std::erase_if(longAxes, [&](int axis) { return storedShape[axis] == 1; });
        Order places = identity;
        std::erase_if(places, [&](int axis) { return node.shape[axis] == 1; });
        Order order = identity;
        for (std::size_t i = 0; i < places.size(); ++i)
            order[places[i]] = places[std::ranges::count_if(longAxes, [&](int axis) { return axis < longAxes[i]; })];
        return {reshaped(operand.node, permuted(node.shape, inverseOrder(order)), node.sources), order,
                operand.sources};
    }

    /// Dense layers after a flatten can read the elements in their stored order, if their weights are reordered.
    bool permuteDenseReaders(NodeId flatten)
    {
        if (m_old.isOutput(flatten) ||
            !std::ranges::all_of(m_readers[flatten], [&](NodeId reader) { return m_old[reader].is<op::Dense>(); }))
            return false;
        const Placement& operand = m_placements[m_old[flatten].inputs[0]];
        const std::vector<int> places = transposedView(m_new[operand.node].shape, operand.order).elements();
        const int width = m_old[flatten].shape.back();
        const auto placeInRow = [&](int element) { return element - element % width + places[element % width]; };
        for (int element = 0; element < std::ssize(places); ++element)
            if (places[element] != placeInRow(element) || places[element % width] >= width)
                return false;
        for (const NodeId reader : m_readers[flatten]) {
            const std::vector<float>& values = m_old[reader].weights()->kernel.values;
            Weights& weights = m_permutedWeights[reader] = *m_old[reader].weights();
            for (int element = 0; element < std::ssize(values); ++element)
                weights.kernel.values[placeInRow(element)] = values[element];
        }
        return true;
    }

    NodeId settled(NodeId old) { return stored(old, identityOrder(m_old[old].rank())); }

    /// A new node that, transposed by the order, is the old node's tensor.
    NodeId stored(NodeId old, const Order& order)
    {
        const Placement& placement = m_placements[old];
        const Order owed = permuted(placement.order, inverseOrder(order));
        if (std::ranges::is_sorted(owed))
            return placement.node;
        const auto [entry, isNew] = m_transposes.try_emplace({placement.node, owed});
        if (!isNew)
            return entry->second;
        const Node node = m_new[placement.node];
        const std::vector<std::string>& sources = placement.sources.empty() ? node.sources : placement.sources;
        if (const auto* constant = node.as<op::Constant>())
            entry->second = append(constantNode(transposed({node.shape, *constant->values}, owed)));
        else if (movesElements(node.shape, owed))
            entry->second = appendMove(op::Transpose{owed}, placement.node, sources);
        else
            entry->second = reshaped(placement.node, permuted(node.shape, owed), sources);
        return entry->second;
    }

    NodeId reshaped(NodeId x, const Shape& shape, const std::vector<std::string>& sources)
    {
        if (m_new[x].is<op::Reshape>())
            x = m_new[x].inputs[0];
        return m_new[x].shape == shape ? x : appendMove(op::Reshape{shape}, x, sources);
    }

    NodeId appendMove(Operation operation, NodeId x, const std::vector<std::string>& sources)
    {
        return append({.operation = std::move(operation),
                       .inputs = {x},
                       .isIndex = m_new[x].isIndex,
                       .inner = m_new[x].inner,
                       .sources = sources});
    }

    NodeId append(Node node)
    {
        node.loop = node.is<op::Constant>() ? -1 : m_loop;
        node.shape = resultShape(m_new, node);
        m_new.nodes.push_back(std::move(node));
        return m_new.size() - 1;
    }

    const Graph& m_old;
    std::vector<std::vector<NodeId>> m_readers;
    std::vector<Placement> m_placements;
    std::map<NodeId, Weights> m_permutedWeights;
    std::map<std::pair<NodeId, Order>, NodeId> m_transposes;
    std::map<NodeId, NodeId> m_nextValues; ///< by the old next value of a LoopState
    Graph m_new;
    int m_loop = -1;
};

} // namespace

void cancelTransposes(Graph& graph)
{
    graph = TransposeCanceller(graph).run();
}

} // namespace binpoint::passes
