#include "model/passes/each_pass.h"
#include "model/passes/editor.h"
#include "model/sim/kernels.h"

#include <cmath>
#include <map>
#include <set>

// Exporters spell the same curve in many ways, so a run of element-wise nodes is told by its values, not its structure.
// That is only sound for smooth functions, so a run may have no step, and no corner but a HardSwish's own two.

namespace binpoint::passes {
namespace {

constexpr std::size_t maxNodes = 12;
constexpr std::array candidates{Curve::Kind::Swish, Curve::Kind::HardSwish, Curve::Kind::Gelu, Curve::Kind::GeluTanh,
                                Curve::Kind::Mish};

std::vector<float> probes()
{
    std::vector<float> values;
    for (const float far : {1e-30F, 1e-12F, 1e-3F, 30.0F, 1e3F, 1e6F, 1e12F, 1e30F})
        values.insert(values.end(), {-far, far});
    for (int i = -40; i <= 40; ++i)
        values.push_back(static_cast<float>(i) * 0.23F);
    return values;
}

/// The run's last node as a function of x, at the probes.
std::vector<float> probe(const Editor& editor, const std::set<NodeId>& run, NodeId x)
{
    std::map<NodeId, std::vector<float>> values{{x, probes()}};
    const Shape shape{static_cast<int>(values[x].size())};
    for (const NodeId id : run) {
        Graph single{.nodes = {{.shape = shape},
                               {.operation = editor[id].operation, .shape = shape, .clamp = editor[id].clamp}}};
        std::vector<const float*> operands;
        for (const NodeId input : editor[id].inputs) {
            if (editor.constant(input))
                values[input].assign(shape[0], *editor.scalar(input));
            operands.push_back(values[input].data());
            single[1].inputs.push_back(0);
        }
        values[id].resize(shape[0]);
        floatKernel(single, 1)(operands, values[id]);
    }
    return values[*run.rbegin()];
}

/// A step, or a corner that is not at a fixed value, counts as many.
int cornersOf(const Node& node)
{
    constexpr int many = 3;
    const int limits = (node.clamp.low > -unbounded ? 1 : 0) + (node.clamp.high[0] < unbounded ? 1 : 0);
    if (const auto* binary = node.as<op::Binary>()) {
        using enum op::Binary::Kind;
        const op::Binary::Kind kind = binary->kind;
        return kind == Add || kind == Subtract || kind == Multiply || kind == Divide ? limits : many;
    }
    using enum Curve::Kind;
    const Curve::Kind kind = node.as<op::Unary>()->curve.kind;
    if (kind == Abs || kind == LeakyRelu || kind == Elu || kind == Selu)
        return many;
    return limits + (kind == HardSigmoid || kind == HardSwish ? 2 : 0);
}

std::optional<Curve> curveThrough(const std::vector<float>& values, int corners)
{
    constexpr double rounding = 1e-6; // of x, since each curve is x times a share
    for (const Curve::Kind kind : candidates)
        if (corners == (kind == Curve::Kind::HardSwish ? 2 : 0) &&
            std::ranges::equal(probes(), values, [kind](float x, float y) {
                return std::abs(y - Curve{kind}(x)) <= rounding * std::abs(x);
            }))
            return Curve{kind};
    return std::nullopt;
}

void recogniseCurve(Editor& editor, NodeId last)
{
    std::set<NodeId> run;
    std::set<NodeId> operands{last};
    int corners = 0;
    while (run.size() < maxNodes && !operands.empty()) {
        const NodeId id = operands.extract(*operands.rbegin()).value();
        if (!editor[id].is<op::Binary, op::Unary>() || editor[id].shape != editor[last].shape ||
            editor[id].loop != editor[last].loop)
            return;
        run.insert(id);
        corners += cornersOf(editor[id]);
        for (const NodeId input : editor[id].inputs)
            if (!editor.scalar(input))
                operands.insert(input);
        if (operands.size() != 1 || editor[*operands.begin()].shape != editor[last].shape ||
            editor.constant(*operands.begin()))
            continue;
        if (const std::optional<Curve> curve = curveThrough(probe(editor, run, *operands.begin()), corners)) {
            for (const NodeId member : run)
                editor.inheritSources(last, member);
            editor[last].operation = op::Unary{*curve};
            editor.setInputs(last, {*operands.begin()});
            return;
        }
    }
}

} // namespace

void recogniseCurves(Graph& graph)
{
    Editor editor(graph);
    for (const NodeId id : graph.layers())
        if (editor.isBinary(id, op::Binary::Kind::Multiply))
            recogniseCurve(editor, id);
}

} // namespace binpoint::passes
