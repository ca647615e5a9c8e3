#pragma once

#include "model/graph/graph.h"

/// The one table of what each operation is.
namespace binpoint {

/// Where the values of a node's result come from.
enum class Effect {
    Gives,    ///< from outside the graph
    Computes, ///< from arithmetic
    Moves,    ///< each is an operand's element, or padding
    Recurs,   ///< likewise, but by the step of the loop that the node is in
};

struct OperationFacts {
    static constexpr int anyCount = -1;

    std::string_view name;
    int operands = 1;
    Effect effect = Effect::Computes;
    bool keepsFormat = false; ///< its first operand's format holds every result exactly
    bool keepsSign = false;   ///< no result is negative unless an operand is
    bool byElement = false;   ///< an element depends only on the operands' elements at its own place
    std::optional<WindowAxis> (*rows)(const Node& node, const Shape& operandShape, int operand, int axis) = nullptr;
};

OperationFacts factsOf(const Node& node);

/// Which of an operand's rows along the axis each row of the result needs, as a window that slides over them.
/// Nothing where a row may need any of them.
std::optional<WindowAxis> rowsNeeded(const Graph& graph, NodeId id, int operand, int axis);

namespace op {

template <class Op, class... Ops>
concept OneOf = (std::same_as<Op, Ops> || ...);

/// The operations that stridedView() describes.
template <class Op>
concept View = OneOf<Op, Reshape, Transpose, Slice, Broadcast>;

/// Those that hand values from step to step, or from call to call.
template <class Op>
concept Carrier = OneOf<Op, StepInput, StepOutput, LoopState, CallState>;

} // namespace op

/// Calls the stage with the node's operation. A stage must name every operation, so that a new one does not compile
/// until each stage says what to do with it.
template <class Stage>
decltype(auto) dispatch(const Node& node, Stage&& stage)
{
    struct Unheard {};
    static_assert(!std::is_invocable_v<Stage, const Unheard&>, "a stage must not have an overload that takes anything");
    return std::visit(std::forward<Stage>(stage), node.operation);
}

} // namespace binpoint
