#include "model/passes/each_pass.h"
#include "model/passes/editor.h"

#include <algorithm>
#include <cmath>

namespace binpoint::passes {
namespace {

using Kind = op::Binary::Kind;

void replaceConstant(Editor& editor, NodeId id, Kind kind, float (*change)(float))
{
    const NodeId old = editor[id].inputs[1];
    Array array{editor[old].shape, *editor.constant(old)};
    std::ranges::transform(array.values, array.values.begin(), change);
    const NodeId changed = editor.addConstant(std::move(array));
    editor[id].operation = op::Binary{kind};
    editor.setInputs(id, {editor[id].inputs[0], changed});
}

void simplifyScalar(Editor& editor, NodeId id, float value)
{
    const NodeId x = editor[id].inputs[0];
    const auto becomeUnary = [&](Curve curve, Clamp clamp) {
        editor[id].operation = op::Unary{curve};
        editor[id].clamp = std::move(clamp);
        editor.setInputs(id, {x});
    };
    if (editor.isBinary(id, Kind::Maximum))
        becomeUnary({}, {value});
    else if (editor.isBinary(id, Kind::Minimum))
        becomeUnary({}, {-unbounded, {value}});
    else if (editor.isBinary(id, Kind::PRelu))
        becomeUnary({Curve::Kind::LeakyRelu, value}, {});
    else if ((editor.isBinary(id, Kind::Add) && value == 0) || (editor.isBinary(id, Kind::Multiply) && value == 1))
        editor.remove(id, x);
}

/// Dividing by 0 counts, so that the infinite factor gets the layer refused.
bool hasReciprocal(float value)
{
    return value == 0 || std::isnormal(1 / value);
}

} // namespace

void simplifyArithmetic(Graph& graph)
{
    Editor editor(graph);
    for (const NodeId id : graph.layers()) {
        if (!graph[id].is<op::Binary>())
            continue;
        const Kind kind = graph[id].as<op::Binary>()->kind;
        const bool commutes =
            kind == Kind::Add || kind == Kind::Multiply || kind == Kind::Maximum || kind == Kind::Minimum;
        if (commutes && editor.constant(graph[id].inputs[0]))
            editor.setInputs(id, {graph[id].inputs[1], graph[id].inputs[0]});
        if (!editor.constant(graph[id].inputs[1]))
            continue;
        if (kind == Kind::Subtract)
            replaceConstant(editor, id, Kind::Add, [](float value) { return -value; });
        if (kind == Kind::Divide && std::ranges::all_of(*editor.constant(graph[id].inputs[1]), hasReciprocal))
            replaceConstant(editor, id, Kind::Multiply, [](float value) { return 1 / value; });
        const std::optional<float> value = editor.scalar(graph[id].inputs[1]);
        if (value && graph[graph[id].inputs[0]].shape == graph[id].shape)
            simplifyScalar(editor, id, *value);
    }
}

} // namespace binpoint::passes
