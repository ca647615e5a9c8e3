#include "model/passes/variance.h"

namespace binpoint::passes {
namespace {

using Kind = op::Binary::Kind;

/// Follows first operands upstream, noting the nodes that it passes. Reshapes of a statistic do not stop it.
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

    void passReshapes()
    {
        while (pass(m_editor[at].is<op::Reshape>())) {
        }
    }

    bool passSquare() { return pass(isSquare(m_editor[at]) && !m_editor[at].clamp.active()); }

    /// Gives the Reduce.
    std::optional<NodeId> passMean()
    {
        passReshapes();
        const auto* reduce = m_editor[at].as<op::Reduce>();
        return pass(reduce && reduce->kind == op::Reduce::Kind::Mean) ? std::optional(passed.back()) : std::nullopt;
    }

    NodeId at;
    std::vector<NodeId> passed;

private:
    const Editor& m_editor;
};

AxisRange axesOf(const Node& mean)
{
    return mean.as<op::Reduce>()->axes;
}

/// max(0, x), with which some libraries keep rounding from making a variance negative.
bool isFloorOfZero(const Node& node)
{
    const auto* unary = node.as<op::Unary>();
    return unary && unary->curve == Curve{} && node.clamp == Clamp{0};
}

} // namespace

bool isMeanOf(const Editor& editor, NodeId id, NodeId x, AxisRange axes)
{
    Walk walk(editor, id);
    const std::optional<NodeId> mean = walk.passMean();
    return mean && walk.at == x && axesOf(editor[*mean]) == axes && editor[*mean].shape == editor[id].shape;
}

std::optional<Variance> varianceAt(const Editor& editor, NodeId id)
{
    Walk walk(editor, id);
    walk.passReshapes();
    float epsilon = 0;
    if (editor.isBinary(walk.at, Kind::Add)) {
        epsilon = editor.scalar(editor[walk.at].inputs[1]).value_or(-1);
        if (!walk.pass(epsilon >= 0))
            return std::nullopt;
    }
    walk.passReshapes();
    walk.pass(isFloorOfZero(editor[walk.at]));
    const NodeId difference = walk.at;
    const bool byMoments = walk.pass(editor.isBinary(difference, Kind::Subtract));
    const std::optional<NodeId> mean = walk.passMean();
    if (!mean || editor[*mean].shape != editor[id].shape || !walk.passSquare())
        return std::nullopt;
    const AxisRange axes = axesOf(editor[*mean]);

    bool centred = byMoments;
    if (byMoments) {
        Walk other(editor, editor[difference].inputs[1]);
        const bool squares = editor[other.at].shape == editor[editor[difference].inputs[0]].shape && other.passSquare();
        const std::optional<NodeId> first = squares ? other.passMean() : std::nullopt;
        if (!first || other.at != walk.at || axesOf(editor[*first]) != axes)
            return std::nullopt;
        walk.passed.insert(walk.passed.end(), other.passed.begin(), other.passed.end());
    } else if (const Node& node = editor[walk.at];
               editor.isBinary(walk.at, Kind::Subtract) && isMeanOf(editor, node.inputs[1], node.inputs[0], axes)) {
        centred = walk.pass(true);
        walk.passed.push_back(node.inputs[1]);
    }
    return Variance{walk.at, {axes, epsilon, centred}, walk.passed};
}

} // namespace binpoint::passes
