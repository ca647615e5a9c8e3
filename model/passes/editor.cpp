#include "model/passes/editor.h"

#include <algorithm>

namespace binpoint {

std::optional<NodeId> Editor::soleReader(NodeId id) const
{
    return m_readers[id].size() == 1 && !m_graph.isOutput(id) ? std::optional(m_readers[id][0]) : std::nullopt;
}

const std::vector<float>* Editor::constant(NodeId id) const
{
    const auto* found = m_graph[id].as<op::Constant>();
    return found ? found->values.get() : nullptr;
}

std::optional<float> Editor::scalar(NodeId id) const
{
    const std::vector<float>* values = constant(id);
    if (!values || std::ranges::adjacent_find(*values, std::not_equal_to{}) != values->end())
        return std::nullopt;
    return values->front();
}

bool Editor::isBinary(NodeId id, op::Binary::Kind kind) const
{
    const auto* binary = m_graph[id].as<op::Binary>();
    return binary && binary->kind == kind && !m_graph[id].inputs.empty() && !m_graph[id].clamp.active();
}

NodeId Editor::addConstant(Array array)
{
    m_graph.nodes.push_back(constantNode(std::move(array)));
    m_readers.emplace_back();
    return m_graph.size() - 1;
}

void Editor::setInputs(NodeId id, std::vector<NodeId> inputs)
{
    for (const NodeId input : m_graph[id].inputs)
        std::erase(m_readers[input], id);
    for (const NodeId input : inputs)
        m_readers[input].push_back(id);
    m_graph[id].inputs = std::move(inputs);
}

void Editor::remove(NodeId id, NodeId heir)
{
    const NodeId operand = m_graph[id].inputs[0];
    inheritSources(heir, id);
    m_graph[operand].inner = m_graph[operand].inner && m_graph[id].inner;
    // A heir before the node now computes its values, and so is stored as it was. Only limiting leaves them as they
    // are.
    if (heir < id && (m_graph[id].fileScale || !m_graph[id].is<op::Unary, op::Slice>()) &&
        m_readers[operand].size() == 1)
        for (NodeId changed = operand; changed >= heir; changed = m_graph[changed].inputs[0]) {
            m_graph[changed].fileScale = m_graph[id].fileScale;
            if (changed == heir)
                break;
        }
    setInputs(id, {});
    for (const NodeId reader : std::vector(m_readers[id])) {
        std::vector<NodeId> inputs = m_graph[reader].inputs;
        std::ranges::replace(inputs, id, operand);
        setInputs(reader, std::move(inputs));
    }
    for (Port& port : m_graph.outputs)
        if (port.node == id)
            port.node = operand;
}

void Editor::inheritSources(NodeId heir, NodeId from)
{
    std::vector<std::string>& sources = m_graph[heir].sources;
    for (const std::string& source : std::vector(m_graph[from].sources))
        if (std::ranges::find(sources, source) == sources.end())
            sources.push_back(source);
}

std::optional<std::vector<float>> byChannel(const Node& constant, int channels)
{
    const auto* found = constant.as<op::Constant>();
    if (!found)
        return std::nullopt;
    const std::vector<float>& values = *found->values;
    if (values.size() == 1)
        return std::vector(channels, values[0]);
    if (std::ssize(values) == channels && constant.shape.back() == channels)
        return values;
    return std::nullopt;
}

void replaceByChain(Graph& graph, NodeId id, std::vector<Node> chain)
{
    const int count = static_cast<int>(chain.size());
    const auto renumber = [&](NodeId& other) { other += other >= id ? count : 0; };
    for (Node& node : graph.nodes)
        std::ranges::for_each(node.inputs, renumber);
    for (std::vector<Port>* ports : {&graph.inputs, &graph.outputs})
        std::ranges::for_each(*ports, renumber, &Port::node);
    for (int i = 1; i < count; ++i)
        chain[i].inputs = {id + i - 1};
    Node& node = graph[id];
    node.operation = op::Reshape{node.shape};
    node.inputs = {id + count - 1};
    node.clamp = {};
    node.frontEnd = chain.back().frontEnd;
    graph.nodes.insert(graph.nodes.begin() + id, chain.begin(), chain.end());
}

} // namespace binpoint
