#pragma once

#include "codegen/c/kernels/work.h"
#include "codegen/c/text/c_type.h"
#include "codegen/c/text/code.h"
#include "codegen/options/export_options.h"

#include <functional>

namespace binpoint::c {

/// The element type of a node's tensor.
Type tensorType(const Program& program, NodeId id);

/// How a cache of past frames slides through its memory, so that it is never shifted. All are counts of elements.
/// The cache lies a cursor's count past its home. Each call moves the cursor on by a hop, and back to 0 at the period.
/// What is written at or past the period is written a period earlier too, so it is there when the cursor comes back.
struct Ring {
    static constexpr int cursorBytes = 4; ///< the memory starts with the cursor
    int hop = 0;
    int period = 0;
    int spare = 0; ///< before the home, for a hop that straddles the period
};

/// One node, as a kernel sees it. In the arena, every tensor and scratch array starts at a multiple of 4 bytes.
struct Layer {
    const Program& program;
    NodeId id = 0;
    Optimize optimize = Optimize::Speed; ///< Speed or Size
    /// Conv and Dense: elements from one output pixel to the next. It is more than their channels where they write
    /// straight into a concatenation, and then `out` is aligned only for its type.
    int outputPitch = 0;
    /// Concat: the operands that were written straight to their place.
    std::vector<bool> operandsInPlace;
    std::optional<Ring> ring; ///< a cache's Concat and CallState, whose kernels also see the pointer `cursor`
    /// A call computes one row of the result, which is one index of axis 1. `out` points to that row, and each operand
    /// to the first row that it needs. Rows are aligned only for their type.
    bool byRows = false;

    const Graph& graph() const { return *program.graph; }
    const Node& node() const { return graph()[id]; }
    const Node& operand(int index = 0) const { return graph()[node().inputs[index]]; }
    bool isFloat() const { return program.isFloat(); }
    /// Only in fixed point.
    const Arithmetic& arithmetic() const { return program.arithmetic[id]; }
    Type type() const { return tensorType(program, id); }
    Type operandType(int index = 0) const { return tensorType(program, node().inputs[index]); }
    std::int32_t operandZero(int index = 0) const
    {
        return isFloat() ? 0 : program.format(node().inputs[index]).zeroPoint;
    }
    /// An element of the operand, less its zero point. It needs no brackets round it.
    std::string centred(const std::string& element, int operand = 0) const;
    /// What the kernel's body calls the operand: `a` and `b` in a Binary or MatMul, and otherwise mostly `in`.
    std::string operandName(int index) const;
};

/// How a kernel goes through one of its operands.
struct Access {
    enum class Pattern {
        Unread,
        Elements, ///< each just before it writes the result's at that index
        Windows,  ///< pixel by pixel, as it writes the result's pixels
        Lines,    ///< a line at a time, whole, before it writes that line
        Copied,   ///< all of it into scratch, before it writes anything
        Anywhere,
    };

    Pattern pattern = Pattern::Anywhere;
    /// The result may overwrite the operand, if the result starts at least this many bytes before it.
    std::optional<std::int64_t> lead;
};

struct Constant {
    std::string name; ///< in the kernel's body
    std::shared_ptr<const Numbers> numbers;
    int alignment = 1; ///< in bytes, where that is more than the type's own
};

struct Scratch {
    std::string name; ///< in the kernel's body
    Type type = Type::I8;
    int count = 0;
};

/// About how much code a kernel is. A target's CodeCosts make bytes of it.
struct CodeSize {
    int statements = 0;
    int laneStatements = 0; ///< that work on several channels at once
    int assemblyBytes = 0;
};

int codeBytes(const CodeSize& size, Target target);

struct KernelText {
    /// Statements. They see pointers to the operands that are read, to the result `out`, to the constants and to the
    /// scratch arrays, and if the kernel asks for it the loop's counter `step` or the result's `row`.
    /// Helpers that they name are added.
    std::string body;
    /// Definitions that the body needs besides the helpers. Equal texts are printed once.
    std::vector<std::string> support;
};

/// How one layer is computed: every fact that planning needs, and no text until `write` is called. A kernel knows
/// nothing of where its data lies, so layers that differ only in their constants share one function.
struct Kernel {
    using Writer = std::function<KernelText(const Layer&)>;

    std::string name;   ///< a word for the function's name, such as "conv"
    std::string method; ///< for people, such as "tiles of 4 pixels by 2 channels"
    CodeSize code;
    Writer write; ///< unset where there is nothing to do
    std::vector<Access> operands;
    Work work;
    bool readsStep = false;
    bool readsRow = false;
    std::vector<Constant> constants;
    std::vector<Scratch> scratch;

    Kernel() = default;
    /// It reads its operands anywhere, until it says otherwise.
    Kernel(const Layer& layer, std::string word, std::string how, CodeSize size, Writer writer);

    bool isIdle() const { return !write; }
    void addConstant(std::string constantName, Numbers numbers, int alignment = 1);
};

/// Of a kernel that reads each element of the operand just before it writes the result's at that index.
Access elementwiseAccess(const Layer& layer, int operand = 0);

} // namespace binpoint::c
