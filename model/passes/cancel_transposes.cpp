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
                              [](auto&) { return false; }},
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
        }
        m_loop = -1;
        // A state's next value comes straight from a cell, so no transpose is owed on it.
        for (NodeId id = 0; id < m_old.size(); ++id)
            if (m_old[id].is<op::LoopState, op::CallState>())
                m_new[m_placements[id].node].inputs.push_back(m_placements[m_old[id].inputs.back()].node);
        for (auto* ports : {&m_new.inputs, &m_new.outputs})
            for (Port& port : *ports)
                port.node = settled(port.node);
        return std::move(m_new);
    }

private:
    Placement place(NodeId id)
    {
        Node node = m_old[id];
        if (const auto* transpose = node.as<op::Transpose>()) {
            const Placement& operand = m_placements[node.inputs[0]];
            return {operand.node, permuted(operand.order, transpose->order), node.sources};
        }
        if (node.is<op::Reshape>())
            return placeReshape(id);
        if (node.is<op::LoopState, op::CallState>())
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
    Graph m_new;
    int m_loop = -1;
};

} // namespace

void cancelTransposes(Graph& graph)
{
    graph = TransposeCanceller(graph).run();
}

} // namespace binpoint::passes
