#pragma once

#include "model/base/error.h"
#include "model/compose/builder.h"
#include "model/import/onnx/onnx_file.h"

#include <functional>

namespace binpoint::onnx_import {

/// What a name in an ONNX graph stands for: a node, a literal or a sequence.
struct Value {
    NodeId node = -1;
    /// A constant that is no node yet, because it may only be a shape, or weights, or empty.
    std::shared_ptr<const Array> literal;
    std::shared_ptr<const std::vector<Value>> sequence;
    std::optional<ElementType> type; ///< where an operator leaves it open, its first operand's

    /// The node holds the reals that a QuantizeLinear would round with this scale and zero point.
    std::shared_ptr<const std::pair<Array, Array>> grid;

    /// An optional operand that a function's caller left out.
    bool isAbsent() const { return node < 0 && !literal && !sequence; }

    static Value of(NodeId node, std::optional<ElementType> type = {}) { return {.node = node, .type = type}; }
    static Value of(Array array, std::optional<ElementType> type = {});
    static Value of(const Tensor& tensor) { return {.literal = tensor.array, .type = tensor.type}; }
    static Value of(const std::vector<int>& list);
};

/// An operator's outputs. Most have one, and return just that.
struct Results {
    Results(std::vector<Value> list) : values(std::move(list)) {}
    Results(Value value) : values{std::move(value)} {}
    Results(NodeId node) : values{Value::of(node)} {}

    std::vector<Value> values;
};

/// The graph being built, and what its operators share.
class Conversion {
public:
    Builder builder;
    int opset = 0;
    std::string producer;
    Problems notices;
    /// Inputs of reals that are cast to integers, which is only right if they turn out to be indices.
    std::vector<NodeId> truncatedInputs;

    /// The value as a node. A literal becomes one once, however often it is used.
    NodeId node(const Value& value);
    Shape shape(const Value& value) const;
    bool isConstant(const Value& value) const;
    /// Once for the whole model.
    void notice(const std::string& text, Problem::Severity severity = Problem::Severity::Notice);

private:
    std::map<std::shared_ptr<const Array>, NodeId> m_literalNodes;
};

/// One node of the file with its operands. Its refusals speak of that node.
class Call {
public:
    Call(Conversion& conversion, const FileNode& node, std::vector<std::optional<Value>> operands);

    Conversion& conversion;
    Builder& builder;
    const FileNode& node;

    int opset() const { return conversion.opset; }
    int operandCount() const { return static_cast<int>(m_operands.size()); }
    bool has(int index) const { return index < operandCount() && m_operands[index]; }
    /// Whether anything reads that output.
    bool wants(int output) const { return output < std::ssize(node.outputs) && !node.outputs[output].empty(); }

    /// Notes the operand as read, as do all that follow.
    const Value& value(int index) const;
    NodeId operand(int index) { return conversion.node(value(index)); }
    std::optional<NodeId> optionalOperand(int index);
    Shape shape(int index) const { return conversion.shape(value(index)); }
    int rank(int index) const { return static_cast<int>(shape(index).size()); }
    ElementType type(int index) const { return value(index).type.value_or(ElementType{}); }
    bool isConstant(int index) const { return conversion.isConstant(value(index)); }
    bool allConstant() const;

    /// These refuse an operand that is computed from the model's inputs.
    Array constant(int index) const;
    float scalar(int index) const;
    std::vector<int> integers(int index) const;
    /// A list that older opsets hold in an attribute and newer ones in an operand. Empty if there is neither.
    std::vector<int> list(const std::string& attribute, int index) const;

    /// The attribute "axis", as an axis of the first operand.
    int axis(std::optional<int> fallback) const { return resolveAxis(node.integer("axis", fallback), rank(0)); }

    /// Declares that the operand, if it is there, cannot change this node's results.
    void disregard(int index) const;
    /// Refuses, by name, any attribute or operand that was neither read nor disregarded.
    void checkAllWasRead() const;

private:
    std::vector<std::optional<Value>> m_operands;
    mutable std::vector<bool> m_wasRead;
};

/// Refuses a shape that is negative or past the limits, before anything is allocated for it.
Shape checkedShape(Shape shape);

/// A sum or product of lengths, refused if no axis may be that long.
int checkedExtent(std::int64_t length);

/// Lays a list of values, one per channel, along an axis so that it broadcasts against a tensor of that rank.
Shape alongAxis(int length, int axis, int rank);

/// Runs the work on x with the axis moved to the end, and moves it back.
NodeId alongLastAxis(Builder& builder, NodeId x, int axis, const std::function<NodeId(NodeId)>& work);

} // namespace binpoint::onnx_import
