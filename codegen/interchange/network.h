#pragma once

#include "model/base/error.h"
#include "model/program/program.h"

#include <functional>

/// What the ONNX and NNEF exporters share: a program spelled out in the operations that both formats have.
namespace binpoint::interchange {

using TensorId = int;

/// The integers that a tensor's reals are rounded to: real = integer * 2^-fraction.
struct Grid {
    int bits = 8;
    bool isSigned = true;
    std::vector<int> fractions; ///< one, or one for each place along the axis
    int axis = 0;

    std::vector<float> scales() const;
    bool operator==(const Grid&) const = default;
};

struct Tensor {
    std::string name; ///< neither unique nor an identifier
    Shape shape;
    std::vector<double> values; ///< of a constant
    std::optional<Grid> grid;
    bool isIndex = false; ///< a constant of whole numbers for a Gather
    /// Where values often lie halfway between two points of the grid: an amount that tips them up, and no other.
    float tieBreaker = 0;

    bool isConstant() const { return !values.empty(); }
    /// A constant's integers on its grid, or its indices, little-endian, in that many bits each.
    std::string integerBytes(int bits) const;
    std::string floatBytes() const;
};

/// One of the graph's operations, with these differences:
/// - Conv and Pool have the channels on axis 1.
/// - Conv and Dense take their kernel and bias as operands. A Dense takes a matrix. A Conv's kernel is
///   [O, C / groups, window...], or if it is transposed, [C, O / groups, window...].
/// - A Softmax has one axis, and a Binary's operand may be a scalar.
/// - A Clamp has one ceiling, and stands on a Unary Identity of its own.
/// - There is no Normalize, Interpolate, loop or state.
struct Instruction {
    Operation operation;
    std::vector<TensorId> inputs;
    TensorId output = 0;
    Clamp clamp;
};

struct Network {
    std::vector<Tensor> tensors;
    std::vector<Instruction> instructions; ///< in running order
    std::vector<TensorId> inputs;          ///< these carry the ports' names
    std::vector<TensorId> outputs;

    TensorId add(Tensor tensor);
    TensorId compute(std::string name, Operation operation, std::vector<TensorId> operands, Shape shape,
                     Clamp clamp = {});
    TensorId binary(const std::string& name, op::Binary::Kind kind, TensorId a, TensorId b);
    TensorId scalar(double value);

    /// The constants that something reads, in order.
    std::vector<TensorId> usedConstants() const;
    /// A name for each tensor, made by the function and then made unique. Inputs and outputs have the first pick.
    std::vector<std::string> uniqueNames(const std::function<std::string(const std::string&)>& spell) const;
};

/// Where a slice stops on each axis, as Python would write it.
std::vector<int> sliceEnds(const op::Slice& slice, const Shape& source);

/// A transposed convolution as the formats describe it: by what it cuts from its full result, and adds after that.
struct Deconvolution {
    Window window; ///< with the stride of its result, and the cuts as its padding
    std::vector<int> extra;
};

Deconvolution deconvolution(const op::Conv& conv);

/// Whether the format has this curve as one operation.
using KnowsCurve = bool (*)(const Curve&);

/// What keeps a program from being translated, and what its user should know about the result.
Problems translationProblems(const Program& program, std::string_view format);

/// Loops are unrolled around shared weights. The inputs take raw values, since preprocessing is spelled out too.
Network translate(const Program& program, KnowsCurve knows);

} // namespace binpoint::interchange
