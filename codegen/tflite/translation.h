#pragma once

#include "codegen/interchange/network.h"
#include "codegen/tflite/writer.h"

/// Each instruction as TFLite operators, in a form that TFLite Micro's reference kernels, its CMSIS-NN kernels and its
/// Arduino library all compute. They refuse what has no such form. A result may have any shape with the tensor's
/// elements in order: whoever reads it reshapes it as needed.
namespace binpoint::tflite {

struct Site {
    Writer& writer;
    const interchange::Network& network;
    const interchange::Instruction& instruction;
    Format format;               ///< of its result
    std::vector<Value> operands; ///< without a kernel and a bias

    const Shape& shape() const { return network.tensors[instruction.output].shape; }
    const interchange::Tensor& tensor(int position) const { return network.tensors[instruction.inputs[position]]; }
    const Shape& operandShape(int position = 0) const { return tensor(position).shape; }
    /// In its tensor's own shape.
    Value operand(int position = 0) const { return writer.reshaped(operands[position], operandShape(position)); }
    /// As [outer, length, inner] round these axes.
    Value operandAround(AxisRange axes, int position = 0) const;

    /// The part of the Clamp that an operator can apply itself.
    schema::Activation fusedActivation() const;
    /// Applies what the fused activation and the format's own limits leave of the Clamp.
    Value clamped(const Value& value, schema::Activation fused) const;
};

// For interchange::Capabilities.
bool hasFloatOperator(const Curve& curve);
bool hasBuiltInPadding(const Window& window, const Shape& input);
bool resizesFaithfully(const op::Interpolate& interpolate, int length, bool isInt8);

Value translate(const Site& site, const op::Conv& conv);
Value translate(const Site& site, const op::Dense& dense);
Value translate(const Site& site, const op::Pool& pool);
Value translate(const Site& site, const op::Interpolate& interpolate);

Value translate(const Site& site, const op::MatMul& product);
Value translate(const Site& site, const op::Reduce& reduce);
Value translate(const Site& site, const op::Binary& binary);
Value translate(const Site& site, const op::Softmax& softmax);
Value translate(const Site& site, const op::Unary& unary);

Value translate(const Site& site, const op::Reshape& reshape);
Value translate(const Site& site, const op::Transpose& transpose);
Value translate(const Site& site, const op::Slice& slice);
Value translate(const Site& site, const op::Broadcast& repeat);
Value translate(const Site& site, const op::Pad& pad);
Value translate(const Site& site, const op::Concat& concat);
Value translate(const Site& site, const op::Gather& gather);

Value transposed(Writer& writer, const Value& x, const std::vector<int>& order);
Value sliced(Writer& writer, const Value& x, const op::Slice& slice);
Value broadcast(Writer& writer, const Value& x, const Shape& shape);
/// The parts have one format.
Value joined(Writer& writer, std::vector<Value> parts, int axis);

/// An AVERAGE_POOL_2D along the middle axis of [outer, length, inner].
Value averaged(Writer& writer, const Value& x);

/// ADD, SUB, MUL, DIV, MAXIMUM, MINIMUM or PRELU, broadcasting.
Value arithmetic(Writer& writer, schema::Code code, const Value& a, const Value& b, Format format,
                 schema::Activation activation = schema::Activation::NONE);

} // namespace binpoint::tflite
