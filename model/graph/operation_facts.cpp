#include "model/graph/operation_facts.h"

#include <algorithm>

namespace binpoint {
namespace {

using Rows = std::optional<WindowAxis>;

Rows sameRowUnless(bool mixes)
{
    return mixes ? std::nullopt : Rows(WindowAxis{});
}

Rows anyRows(const Node&, const Shape&, int, int)
{
    return std::nullopt;
}

/// An operand that is broadcast along the axis has one row for all.
Rows elementRows(const Node& node, const Shape& operand, int, int axis)
{
    return sameRowUnless(operand[axis] != node.shape[axis]);
}

template <class Op>
Rows windowRows(const Node& node, const Shape&, int, int axis)
{
    const Window& window = node.as<Op>()->window;
    if (axis >= 1 && axis <= std::ssize(window))
        return window[axis - 1];
    return sameRowUnless(axis > 0 && std::is_same_v<Op, op::Conv>);
}

/// The first operand is summed along its last axis, and a second one along the axis before that.
Rows productRows(const Node& node, const Shape&, int operand, int axis)
{
    return sameRowUnless(axis == node.rank() - 1 - operand);
}

template <class Op>
Rows lineRows(const Node& node, const Shape&, int, int axis)
{
    const AxisRange axes = node.as<Op>()->axes;
    return sameRowUnless(axis >= axes.first && axis < axes.first + axes.count);
}

/// Rows stay rows as long as no axis up to theirs changes.
Rows reshapedRows(const Node& node, const Shape& operand, int, int axis)
{
    return sameRowUnless(axis >= std::ssize(operand) ||
                         !std::equal(operand.begin(), operand.begin() + axis + 1, node.shape.begin()));
}

Rows transposedRows(const Node& node, const Shape&, int, int axis)
{
    return sameRowUnless(node.as<op::Transpose>()->order[axis] != axis);
}

Rows slicedRows(const Node& node, const Shape&, int, int axis)
{
    const op::Slice& slice = *node.as<op::Slice>();
    if (slice.steps[axis] < 1)
        return std::nullopt;
    return WindowAxis{.stride = slice.steps[axis], .padBefore = -slice.starts[axis]};
}

Rows paddedRows(const Node& node, const Shape&, int, int axis)
{
    const op::Pad& pad = *node.as<op::Pad>();
    return WindowAxis{.padBefore = pad.before[axis], .padAfter = pad.after[axis]};
}

template <class Op>
Rows rowsOffItsAxis(const Node& node, const Shape&, int, int axis)
{
    return sameRowUnless(axis == node.as<Op>()->axis);
}

Rows gatheredRows(const Node& node, const Shape&, int operand, int axis)
{
    return sameRowUnless(operand == 1 || axis >= node.as<op::Gather>()->axis);
}

Rows framedRows(const Node& node, const Shape&, int, int axis)
{
    return axis == 1 ? Rows(node.as<op::Spectrum>()->reach()) : sameRowUnless(axis > 1);
}

struct FactTable {
    using Facts = OperationFacts;
    static constexpr Effect Gives = Effect::Gives;
    static constexpr Effect Computes = Effect::Computes;
    static constexpr Effect Moves = Effect::Moves;
    static constexpr Effect Recurs = Effect::Recurs;
    static constexpr bool yes = true;
    static constexpr bool no = false;

    static bool picks(const op::Pool& pool) { return pool.kind == op::Pool::Kind::Max; }
    static bool picks(const op::Reduce& reduce)
    {
        return reduce.kind == op::Reduce::Kind::Max || reduce.kind == op::Reduce::Kind::Min;
    }
    static Effect effect(const auto& reduction) { return picks(reduction) ? Moves : Computes; }
    static bool keepsSign(const op::Binary& binary) { return binary.kind != op::Binary::Kind::Subtract; }
    static bool keepsSign(const op::Unary& unary)
    {
        const Curve::Kind kind = unary.curve.kind;
        return kind != Curve::Kind::Log && kind != Curve::Kind::Sin && kind != Curve::Kind::Cos &&
               unary.curve.beta >= 0;
    }

    // clang-format off
    //                                                    name,   operands, effect,   keeps format, keeps sign, by element, rows
    Facts operator()(const op::Input&) const       { return {"Input",       0, Gives,     no,  no,  no,  anyRows}; }
    Facts operator()(const op::Constant&) const    { return {"Constant",    0, Gives,     no,  no,  no,  anyRows}; }
    Facts operator()(const op::Conv&) const        { return {"Conv",        1, Computes,  no,  no,  no,  windowRows<op::Conv>}; }
    Facts operator()(const op::Dense&) const       { return {"Dense",       1, Computes,  no,  no,  no,  productRows}; }
    Facts operator()(const op::MatMul&) const      { return {"MatMul",      2, Computes,  no,  yes, no,  productRows}; }
    Facts operator()(const op::Pool& o) const      { return {"Pool",        1, effect(o), picks(o), yes, no, windowRows<op::Pool>}; }
    Facts operator()(const op::Reduce& o) const    { return {"Reduce",      1, effect(o), picks(o), yes, no, lineRows<op::Reduce>}; }
    Facts operator()(const op::Binary& o) const    { return {"Binary",      2, Computes,  no,  keepsSign(o), yes, elementRows}; }
    Facts operator()(const op::Unary& o) const     { return {"Unary",       1, Computes,  no,  keepsSign(o), yes, elementRows}; }
    Facts operator()(const op::Softmax&) const     { return {"Softmax",     1, Computes,  no,  yes, no,  lineRows<op::Softmax>}; }
    Facts operator()(const op::Normalize&) const   { return {"Normalize",   1, Computes,  no,  no,  no,  lineRows<op::Normalize>}; }
    Facts operator()(const op::Reshape&) const     { return {"Reshape",     1, Moves,     yes, yes, no,  reshapedRows}; }
    Facts operator()(const op::Transpose&) const   { return {"Transpose",   1, Moves,     yes, yes, no,  transposedRows}; }
    Facts operator()(const op::Slice&) const       { return {"Slice",       1, Moves,     yes, yes, no,  slicedRows}; }
    Facts operator()(const op::Broadcast&) const   { return {"Broadcast",   1, Moves,     yes, yes, yes, elementRows}; }
    Facts operator()(const op::Pad& o) const       { return {"Pad",         1, Moves,     o.value == 0, o.value >= 0, no, paddedRows}; }
    Facts operator()(const op::Concat&) const      { return {"Concat", Facts::anyCount, Moves, no, yes, no, rowsOffItsAxis<op::Concat>}; }
    Facts operator()(const op::Gather&) const      { return {"Gather",      2, Moves,     yes, yes, no,  gatheredRows}; }
    Facts operator()(const op::Interpolate&) const { return {"Interpolate", 1, Computes,  no,  yes, no,  rowsOffItsAxis<op::Interpolate>}; }
    Facts operator()(const op::TopK& o) const      { return {"TopK",        1, o.givesIndices ? Computes : Moves, !o.givesIndices, yes, no, rowsOffItsAxis<op::TopK>}; }
    Facts operator()(const op::Spectrum& o) const  { return {"Spectrum",    1, Computes,  no,  o.kind != op::Spectrum::Kind::Complex && !o.takesLog(), no, framedRows}; }
    Facts operator()(const op::StepInput&) const   { return {"StepInput",   1, Recurs,    yes, yes, no,  anyRows}; }
    Facts operator()(const op::StepOutput&) const  { return {"StepOutput",  1, Recurs,    no,  yes, no,  anyRows}; }
    Facts operator()(const op::LoopState&) const   { return {"LoopState",   2, Recurs,    no,  yes, no,  anyRows}; }
    Facts operator()(const op::CallState&) const   { return {"CallState",   1, Moves,     no,  yes, no,  anyRows}; }
    // clang-format on
};

} // namespace

OperationFacts factsOf(const Node& node)
{
    return dispatch(node, FactTable{});
}

std::optional<WindowAxis> rowsNeeded(const Graph& graph, NodeId id, int operand, int axis)
{
    const Node& node = graph[id];
    return factsOf(node).rows(node, graph[node.inputs[operand]].shape, operand, axis);
}

bool keepsValues(const Node& node)
{
    return factsOf(node).keepsFormat;
}

} // namespace binpoint
