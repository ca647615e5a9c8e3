#pragma once

#include "model/graph/graph.h"

namespace binpoint {

/// Appends nodes to a graph. It checks shapes, throwing Error with the reason, and computes a node whose operands are
/// all constant at once, so that importers can follow shape arithmetic. Negative axes count from the end.
/// References to nodes and shapes last only until the next node is added.
class Builder {
public:
    /// The saved layer that the following nodes come from.
    void setLayer(std::string name);
    /// Marks the nodes made since `first`, but for the last, as the inside of a cell or a normalisation.
    void markInner(NodeId first);
    void setInner(NodeId id) { m_graph[id].inner = true; }
    void setFrontEnd(NodeId id) { m_graph[id].frontEnd = true; }
    /// Gives it 32 bits.
    void setSquared(NodeId id) { m_graph[id].squared = true; }
    /// Names what a node is within its layer; users address it as LAYER:part.
    NodeId setPart(NodeId id, std::string part);
    /// Notes how the file quantizes a tensor. The first word on it stands, since converting it again gains nothing.
    /// A scale that is not positive, or a zero point outside the integers, says nothing.
    void setFileScale(NodeId id, const FileScale& scale);

    NodeId nextId() const { return m_graph.size(); }

    const Node& operator[](NodeId id) const { return m_graph[id]; }
    Shape shape(NodeId id) const { return m_graph[id].shape; }
    int rank(NodeId id) const { return m_graph[id].rank(); }
    bool isConstant(NodeId id) const { return m_graph[id].is<op::Constant>(); }
    /// Refuses a node that is not constant.
    Array array(NodeId id) const;

    /// An input that reaches a Gather's indices through data movement alone becomes an index tensor by itself.
    NodeId input(const std::string& name, Shape shape);
    /// Says that a node only picks whole numbers, such as labels from a constant list.
    void setIndex(NodeId id) { m_graph[id].isIndex = true; }
    /// Makes it one ahead of any Gather. Refuses a node that is computed by arithmetic.
    void markIndex(NodeId id);
    void output(const std::string& name, NodeId id, std::optional<FileScale> scale = {});
    NodeId constant(Array array);
    NodeId scalar(float value) { return constant({{}, {value}}); }

    /// Any operation, with its operands as operation.h describes them.
    NodeId add(Operation operation, std::vector<NodeId> inputs);

    /// The window's sizes are taken from the kernel. An empty bias means zeros.
    NodeId conv(NodeId x, Weights weights, Window window, int groups = 1);
    NodeId dense(NodeId x, Weights weights);
    /// NumPy's matmul. A constant matrix on the right makes a Dense.
    NodeId matMul(NodeId a, NodeId b);
    NodeId reduce(op::Reduce::Kind kind, NodeId x, std::vector<int> axes, bool keepAxes);
    /// Broadcasts as NumPy does, across ranks too.
    NodeId binary(op::Binary::Kind kind, NodeId a, NodeId b);
    NodeId sum(NodeId a, NodeId b) { return binary(op::Binary::Kind::Add, a, b); }
    NodeId difference(NodeId a, NodeId b) { return binary(op::Binary::Kind::Subtract, a, b); }
    NodeId product(NodeId a, NodeId b) { return binary(op::Binary::Kind::Multiply, a, b); }
    NodeId unary(NodeId x, Curve curve);
    NodeId clamp(NodeId x, float low, float high = unbounded);
    NodeId softmax(NodeId x, int axis);

    NodeId reshape(NodeId x, Shape shape);
    NodeId transpose(NodeId x, std::vector<int> order);
    /// `count` elements along one axis, from `start`.
    NodeId slice(NodeId x, int axis, int start, int count, int step = 1);
    NodeId broadcast(NodeId x, const Shape& shape);
    /// A negative amount crops.
    NodeId pad(NodeId x, std::vector<int> before, std::vector<int> after, float value = 0);
    NodeId concat(std::vector<NodeId> operands, int axis);
    NodeId gather(NodeId x, NodeId indices, int axis);
    NodeId gather(NodeId x, const std::vector<int>& indices, int axis);

    /// Nodes made between these two run once per step.
    void beginLoop(Loop loop);
    void endLoop();
    /// A LoopState or CallState is made without its next operand, and gets it here once that exists.
    void setNext(NodeId state, NodeId next);

    Graph finish() &&;

private:
    NodeId append(Node node);
    NodeId withRank(NodeId x, int rank);

    Graph m_graph;
    std::string m_layer;
    int m_loop = -1;
};

} // namespace binpoint
