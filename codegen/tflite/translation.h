#pragma once

#include "codegen/tflite/writer.h"
#include "model/base/error.h"
#include "model/program/program.h"

/// Each of the graph's operations as TFLite operators. They refuse what TFLite Micro cannot compute. A result may have
/// any shape with the node's elements in order: whoever reads it reshapes it as needed.
namespace binpoint::tflite {

/// One run of one node.
struct Site {
    Writer& writer;
    const Program& program;
    NodeId id;
    Format format; ///< of its result
    std::vector<Value> operands;

    const Node& node() const { return (*program.graph)[id]; }
    const Shape& operandShape(int position = 0) const { return (*program.graph)[node().inputs[position]].shape; }
    /// In its node's own shape.
    Value operand(int position = 0) const { return writer.reshaped(operands[position], operandShape(position)); }
    /// The first operand as [outer, length, inner] round these axes.
    Value operandAround(AxisRange axes) const;

    /// Refuses the node in a fixed-point program.
    void requireFloat(const std::string& what) const;
    /// The part of the node's Clamp that an operator can apply itself.
    schema::Activation fusedActivation() const;
    /// Applies what the fused activation and the format's own limits leave of the node's Clamp.
    Value clamped(const Value& value, schema::Activation fused) const;
};

Value translate(const Site& site, const op::Conv& conv);
Value translate(const Site& site, const op::Dense& dense);
Value translate(const Site& site, const op::Pool& pool);
Value translate(const Site& site, const op::Interpolate& interpolate);

Value translate(const Site& site, const op::MatMul& product);
Value translate(const Site& site, const op::Reduce& reduce);
Value translate(const Site& site, const op::Binary& binary);
Value translate(const Site& site, const op::Softmax& softmax);
Value translate(const Site& site, const op::Normalize& normalize);
Value translate(const Site& site, const op::Unary& unary);

Value translate(const Site& site, const op::Reshape& reshape);
Value translate(const Site& site, const op::Transpose& transpose);
Value translate(const Site& site, const op::Slice& slice);
Value translate(const Site& site, const op::Broadcast& broadcast);
Value translate(const Site& site, const op::Pad& pad);
Value translate(const Site& site, const op::Concat& concat);
Value translate(const Site& site, const op::Gather& gather);

Value transposed(Writer& writer, const Value& x, const std::vector<int>& order);
Value sliced(Writer& writer, const Value& x, const op::Slice& slice);
Value padded(Writer& writer, const Value& x, const op::Pad& pad);
/// The parts have one format.
Value joined(Writer& writer, std::vector<Value> parts, int axis);

/// ADD, SUB, MUL, DIV, MAXIMUM, MINIMUM or PRELU, broadcasting.
Value arithmetic(Writer& writer, schema::Code code, const Value& a, const Value& b, Format format,
                 schema::Activation activation = schema::Activation::NONE);

} // namespace binpoint::tflite
