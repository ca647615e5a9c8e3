#include "model/import/array_functions.h"
#include "model/import/onnx/operators.h"

namespace binpoint::onnx_import {
namespace {

template <bool Smallest>
Value extremeIndex(Call& call)
{
    const op::TopK how{
        .axis = call.axis(0), .smallest = Smallest, .lastWins = call.node.integer("select_last_index", 0) != 0};
    return Value::of(argMax(call.builder, call.operand(0), how, call.node.integer("keepdims", 1) != 0),
                     ElementType::int64());
}

Results largestFew(Call& call)
{
    const op::TopK how{.axis = call.axis(-1),
                       .count = call.has(1) ? toInt(call.scalar(1)) : call.node.integer("k"),
                       .smallest = call.node.integer("largest", 1) == 0};
    const std::vector<NodeId> results = topK(call.builder, call.operand(0), how);
    return std::vector{Value::of(results[0]), Value::of(results[1], ElementType::int64())};
}

} // namespace

Operators rankingOperators()
{
    return {
        {"ArgMax", "axis keepdims select_last_index", extremeIndex<false>},
        {"ArgMin", "axis keepdims select_last_index", extremeIndex<true>},
        {"TopK", "axis k largest [sorted]", largestFew},
    };
}

} // namespace binpoint::onnx_import
