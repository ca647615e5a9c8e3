#pragma once

#include "codegen/c/text/c_type.h"
#include "codegen/c/text/code.h"
#include "codegen/options/export_options.h"

namespace binpoint::c {

/// The element type of a node's tensor.
Type tensorType(const Program& program, NodeId id);

/// One node, as a kernel sees it. In the arena, every tensor and scratch array starts at a multiple of 4 bytes.
struct Layer {
    const Program& program;
    NodeId id = 0;
    Optimize optimize = Optimize::Speed;
    /// Conv and Dense: elements from one output pixel to the next. It is more than their channels where they write
    /// straight into a concatenation, and then `out` is aligned only for its type.
    int outputPitch = 0;
    /// Concat: the operands that were written straight to their place.
    std::vector<bool> operandsInPlace;

    const Graph& graph() const { return *program.graph; }
    const Node& node() const { return graph()[id]; }
    const Node& operand(int index = 0) const { return graph()[node().inputs[index]]; }
    bool isFloat() const { return program.isFloat(); }
    /// Only in fixed point.
    const Step& step() const { return program.steps[id]; }
    Type type() const { return tensorType(program, id); }
    Type operandType(int index = 0) const { return tensorType(program, node().inputs[index]); }
    /// What the kernel's body calls the operand: `a` and `b` in a Binary or MatMul, and otherwise mostly `in`.
    std::string operandName(int index) const;
};

struct Constant {
    std::string name; ///< in the kernel's body
    Numbers numbers;
    int alignment = 1; ///< in bytes, where that is more than the type's own
};

struct Scratch {
    std::string name; ///< in the kernel's body
    Type type = Type::I8;
    int count = 0;
};

/// The C function that computes one layer. It knows nothing of where its data lies, so layers that differ only in
/// their constants share one function.
struct Kernel {
    std::string name; ///< a word for the function's name, such as "conv"
    /// Statements, or nothing if there is nothing to do. They see pointers to the operands, to the result `out`, to the
    /// constants and to the scratch arrays, and in a loop its counter `step`. Helpers that they name are added.
    std::string body;
    std::vector<Constant> constants;
    std::vector<Scratch> scratch;
    /// Definitions that the body needs besides the helpers. Equal texts are printed once.
    std::vector<std::string> support;
    /// By operand: the result may overwrite it, if the result starts at least this many bytes before it.
    std::map<int, std::int64_t> leads;
    /// Machine code that the length of the text does not show, such as repeated assembly.
    int hiddenCodeBytes = 0;

    /// Adds a constant unless it is there already, and returns its name.
    std::string constant(const std::string& constantName, Numbers numbers, int alignment = 1);
};

} // namespace binpoint::c
