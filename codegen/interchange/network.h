#pragma once

#include "codegen/interchange/capabilities.h"
#include "model/base/error.h"
#include "model/program/program.h"

#include <functional>

/// What the ONNX, NNEF and TFLite exporters share: a program spelled out in the operations that a runtime has.
namespace binpoint::interchange {

using TensorId = int;

/// The integers that a tensor's reals are rounded to: real = integer * 2^-fraction.
struct Grid {
    int bits = 8;
    bool isSigned = true;
    std::vector<int> fractions; ///< one, or one for each place along the axis
    int axis = 0;

    int fractionAt(int place) const { return fractions[fractions.size() > 1 ? place : 0]; }
    std::vector<float> scales() const;
    bool operator==(const Grid&) const = default;
};

struct Tensor {
    std::string name; ///< neither unique nor an identifier
    Shape shape;
    std::vector<double> values; ///< of a constant
    std::optional<Grid> grid;
    bool isIndex = false; ///< a constant or an input of integers for a Gather
    /// Where values often lie halfway between two points of the grid: an amount that tips them up, and no other.
    float tieBreaker = 0;

    bool isConstant() const { return !values.empty(); }
    /// A constant's integers on its grid, or its indices, little-endian, in that many bits each.
    std::string integerBytes(int bits) const;
    std::string floatBytes() const;
};

/// One of the graph's operations, with these differences:
/// - Conv and Dense take their kernel and bias as operands. A Dense takes a matrix.
/// - Unless the runtime has its channels last, Conv and Pool have them on axis 1, and a Conv's kernel is
///   [O, C / groups, window...], or if it is transposed, [C, O / groups, window...] and not flipped.
/// - A Softmax has one axis, and a Binary's operand may be a scalar.
/// - A Clamp has one ceiling. Unless the runtime fuses it, it stands on a Unary Identity of its own.
/// - There is no Normalize, loop or state, and nothing else that the runtime's Capabilities lack.
struct Instruction {
    Operation operation;
    std::vector<TensorId> inputs;
    TensorId output = 0;
    Clamp clamp;
    std::string layer; ///< the name of the node that it comes from

    template <class... Ops>
    bool is() const
    {
        return (std::holds_alternative<Ops>(operation) || ...);
    }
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
    /// A constant that broadcasts along one axis of a tensor of that rank.
    TensorId list(const std::string& name, std::vector<double> values, int axis, int rank);
    TensorId gather(const std::string& name, TensorId x, int axis, std::vector<double> indices);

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

/// What keeps a program from being translated.
Problems translationErrors(const Program& program, std::string_view format);
/// These, and what the user of a runtime that computes in reals should know about the result.
Problems translationProblems(const Program& program, std::string_view format);

/// Loops are unrolled around shared weights, and the inputs take raw values, since preprocessing is spelled out too.
Network translate(const Program& program, const Capabilities& runtime);

} // namespace binpoint::interchange
