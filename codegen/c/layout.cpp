#include "codegen/c/layout.h"

#include <algorithm>

namespace binpoint::c {
namespace {

/// The transposition from the port's own layout to the wanted one, if they differ.
std::optional<std::vector<int>> reordering(const Graph& graph, const Port& port, std::optional<Layout> layout)
{
    const Node& node = graph[port.node];
    const bool channelsFirst = port.channelAxis == 1;
    if (!layout || node.rank() < 3 || node.isIndex || channelsFirst == (*layout == Layout::Chw))
        return std::nullopt;
    return channelsFirst ? channelsLastOrder(node.rank()) : channelsFirstOrder(node.rank());
}

/// Inserts a node that transposes the operand, and renumbers those behind it.
void insertTranspose(LaidOut& result, Graph& graph, NodeId at, NodeId operand, const std::vector<int>& order)
{
    const auto renumber = [at](NodeId& id) { id += id >= at ? 1 : 0; };
    for (Node& node : graph.nodes)
        std::ranges::for_each(node.inputs, renumber);
    for (std::vector<Port>* ports : {&graph.inputs, &graph.outputs})
        std::ranges::for_each(*ports, renumber, &Port::node);

    Node node{op::Transpose{order}, {operand}, transposedView(graph[operand].shape, order).shape};
    node.name = graph[operand].name + ":layout";
    graph.nodes.insert(graph.nodes.begin() + at, std::move(node));
    result.origin.insert(result.origin.begin() + at, NodeId{result.origin[operand]});
    if (std::vector<Arithmetic>& arithmetic = result.program.arithmetic; !arithmetic.empty()) {
        const QFormat format = arithmetic[operand].format;
        arithmetic.insert(arithmetic.begin() + at,
                          {format, format.lowest(), {format.highest()}, {.each = {Rescale{}}}});
    }
}

void reorderInput(LaidOut& result, Graph& graph, NodeId input, const std::vector<int>& order)
{
    graph[input].shape = transposedView(graph[input].shape, order).shape;
    const std::vector<int> back = inverseOrder(order);
    const std::vector<NodeId> readers = graph.readers()[input];
    if (!graph.isOutput(input) &&
        std::ranges::all_of(readers, [&](NodeId reader) { return graph[reader].is<op::Transpose>(); })) {
        for (const NodeId reader : readers)
            graph[reader].operation = op::Transpose{permuted(back, graph[reader].as<op::Transpose>()->order)};
        return;
    }
    const auto at = static_cast<NodeId>(graph.inputs.size());
    insertTranspose(result, graph, at, input, back);
    for (NodeId id = at + 1; id < graph.size(); ++id)
        std::ranges::replace(graph[id].inputs, input, at);
    for (Port& output : graph.outputs)
        output.node = output.node == input ? at : output.node;
}

void reorderOutput(LaidOut& result, Graph& graph, Port& port, const std::vector<int>& order)
{
    Node& node = graph[port.node];
    if (node.is<op::Transpose>() && graph.readers()[port.node].empty() &&
        std::ranges::count(graph.outputs, port.node, &Port::node) == 1) {
        node.operation = op::Transpose{permuted(node.as<op::Transpose>()->order, order)};
        node.shape = transposedView(node.shape, order).shape;
        return;
    }
    insertTranspose(result, graph, graph.size(), port.node, order);
    port.node = graph.size() - 1;
}

} // namespace

Dataset LaidOut::reordered(Dataset samples) const
{
    for (std::size_t input = 0; input < inputViews.size(); ++input) {
        const std::vector<int> elements = inputViews[input].elements();
        std::vector<float>& values = samples.inputs[input];
        for (auto sample = values.begin(); sample != values.end(); sample += std::ssize(elements)) {
            const std::vector<float> original(sample, sample + std::ssize(elements));
            std::ranges::transform(elements, sample, [&](int element) { return original[element]; });
        }
    }
    return samples;
}

LaidOut laidOut(const Program& program, std::optional<Layout> layout, bool inputByRows)
{
    Graph graph = *program.graph;
    LaidOut result{program, identityOrder(graph.size())};
    const int channelAxis = layout == Layout::Chw ? 1 : -1;
    for (Port& port : graph.inputs) {
        const std::optional<std::vector<int>> order = reordering(graph, port, inputByRows ? Layout::Hwc : layout);
        const Node& node = graph[port.node];
        result.inputViews.push_back(transposedView(node.shape, order.value_or(identityOrder(node.rank()))));
        if (order) {
            reorderInput(result, graph, port.node, *order);
            if (std::optional<Normalisation>& own = port.normalisation)
                own = Normalisation{transposed(own->offset, *order), transposed(own->gain, *order)};
            port.channelAxis = channelAxis;
        }
    }
    for (Port& port : graph.outputs) {
        if (const std::optional<std::vector<int>> order = reordering(graph, port, layout)) {
            reorderOutput(result, graph, port, *order);
            port.channelAxis = channelAxis;
        }
    }
    result.program.graph = std::make_shared<const Graph>(std::move(graph));
    return result;
}

} // namespace binpoint::c
