#include "model/passes/each_pass.h"
#include "model/passes/editor.h"

namespace binpoint::passes {
namespace {

using Kind = op::Binary::Kind;

/// Follows first operands upstream, noting the nodes that it passes.
class Walk {
public:
    Walk(const Editor& editor, NodeId start) : at(start), m_editor(editor) {}

    bool pass(bool matches)
    {
        if (matches) {
            passed.push_back(at);
            at = m_editor[at].inputs[0];
        }
        return matches;
    }

    bool passCurve(Curve curve)
    {
        const auto* unary = m_editor[at].as<op::Unary>();
        return pass(unary && unary->curve == curve);
    }

    std::optional<AxisRange> passMean()
    {
        const auto* reduce = m_editor[at].as<op::Reduce>();
        return pass(reduce && reduce->kind == op::Reduce::Kind::Mean) ? std::optional(reduce->axes) : std::nullopt;
    }

    NodeId at;
    std::vector<NodeId> passed;

private:
    const Editor& m_editor;
};

/// The x of a node that is x - mean(x).
std::optional<NodeId> uncentred(const Editor& editor, NodeId id, AxisRange axes)
{
    if (!editor.isBinary(id, Kind::Subtract))
        return std::nullopt;
    Walk walk(editor, editor[id].inputs[1]);
    return walk.passMean() == axes && walk.at == editor[id].inputs[0] ? std::optional(walk.at) : std::nullopt;
}

/// Looks for d / sqrt(mean(d * d) + epsilon), with the division written in any of its three ways.
bool recogniseNormalization(Editor& editor, NodeId id)
{
    const bool divides = editor.isBinary(id, Kind::Divide);
    if (!divides && !editor.isBinary(id, Kind::Multiply))
        return false;
    const NodeId d = editor[id].inputs[0];
    Walk walk(editor, editor[id].inputs[1]);
    const bool overRoot = divides || walk.passCurve({Curve::Kind::Power, -1})
                              ? walk.passCurve({Curve::Kind::Sqrt})
                              : walk.passCurve({Curve::Kind::Power, -0.5});
    if (!overRoot || !editor.isBinary(walk.at, Kind::Add))
        return false;
    const std::optional<float> epsilon = editor.scalar(editor[walk.at].inputs[1]);
    const std::optional<AxisRange> axes = walk.pass(epsilon >= 0) ? walk.passMean() : std::nullopt;
    if (!axes ||
        !walk.pass(editor.isBinary(walk.at, Kind::Multiply) && editor[walk.at].inputs[0] == editor[walk.at].inputs[1]))
        return false;
    const std::optional<NodeId> x = uncentred(editor, d, *axes);
    if (editor[d].shape != editor[id].shape || (walk.at != d && (!x || x != uncentred(editor, walk.at, *axes))))
        return false;

    if (x)
        walk.passed.insert(walk.passed.end(), {d, editor[d].inputs[1]});
    for (const NodeId member : walk.passed)
        editor.inheritSources(id, member);
    editor[id].operation = op::Normalize{*axes, *epsilon, x.has_value()};
    editor.setInputs(id, {x.value_or(d)});
    return true;
}

/// The scale and the offset that follow belong to the normalisation.
void markInside(Editor& editor, NodeId id)
{
    for (const Kind kind : {Kind::Multiply, Kind::Add}) {
        const std::optional<NodeId> next = editor.soleReader(id);
        if (next && editor.isBinary(*next, kind) && editor.constant(editor[*next].inputs[1])) {
            editor[id].inner = true;
            id = *next;
        }
    }
}

} // namespace

void recogniseNormalizations(Graph& graph)
{
    Editor editor(graph);
    for (const NodeId id : graph.layers())
        if (recogniseNormalization(editor, id))
            markInside(editor, id);
}

} // namespace binpoint::passes
