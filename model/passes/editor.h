#pragma once

#include "model/graph/graph.h"

namespace binpoint {

/// Changes a graph in place, keeping track of who reads what. It leaves dead nodes for dropDeadNodes.
class Editor {
public:
    explicit Editor(Graph& graph) : m_graph(graph), m_readers(graph.readers()) {}

    Node& operator[](NodeId id) { return m_graph[id]; }
    const Node& operator[](NodeId id) const { return m_graph[id]; }

    /// The one node that uses this one, unless there are more or it is a model output.
    std::optional<NodeId> soleReader(NodeId id) const;
    bool isOutput(NodeId id) const { return m_graph.isOutput(id); }
    /// Null unless the node is a constant.
    const std::vector<float>* constant(NodeId id) const;
    /// The value of a constant whose elements are all the same.
    std::optional<float> scalar(NodeId id) const;
    bool isBinary(NodeId id, op::Binary::Kind kind) const;

    /// Appends a node, so references to nodes do not outlive this.
    NodeId addConstant(Array array);
    void setInputs(NodeId id, std::vector<NodeId> inputs);
    /// Takes a node out, so that its readers read its first operand. The heir inherits its saved layers.
    void remove(NodeId id, NodeId heir);
    void inheritSources(NodeId heir, NodeId from);

private:
    Graph& m_graph;
    std::vector<std::vector<NodeId>> m_readers;
};

/// A constant's value for each channel of the tensor that it is broadcast to, unless it varies along another axis.
std::optional<std::vector<float>> byChannel(const Node& constant, int channels);

/// Makes a node a reshape of the last of these, which are put before it. The first keeps its operands, and each other
/// reads the one before it.
void replaceByChain(Graph& graph, NodeId id, std::vector<Node> chain);

} // namespace binpoint
