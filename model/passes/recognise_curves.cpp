#include "model/passes/each_pass.h"
#include "model/passes/editor.h"
#include "model/sim/kernels.h"

#include <cmath>
#include <map>
#include <set>

// Exporters spell the same curve in many ways, so a run of element-wise nodes is told by its values, not its structure.

namespace binpoint::passes {
namespace {

constexpr std::size_t maxNodes = 12;
constexpr std::array candidates{Curve::Kind::Swish, Curve::Kind::HardSwish, Curve::Kind::Gelu, Curve::Kind::GeluTanh,
                                Curve::Kind::Mish};

std::vector<float> probes()
{
    std::vector<float> values{-1e6F, -1000, -30, 30, 1000, 1e6F};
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

std::optional<Curve> curveThrough(const std::vector<float>& values)
{
    for (const Curve::Kind kind : candidates)
        if (std::ranges::equal(probes(), values, [kind](float x, float y) {
                const double expected = Curve{kind}(x);
                return std::abs(y - expected) <= 1e-5 * (1 + std::abs(expected));
            }))
            return Curve{kind};
    return std::nullopt;
}

void recogniseCurve(Editor& editor, NodeId last)
{
    std::set<NodeId> run;
    std::set<NodeId> operands{last};
    while (run.size() < maxNodes && !operands.empty()) {
        const NodeId id = operands.extract(*operands.rbegin()).value();
        if (!editor[id].is<op::Binary, op::Unary>() || editor[id].shape != editor[last].shape ||
            editor[id].loop != editor[last].loop)
            return;
        run.insert(id);
        for (const NodeId input : editor[id].inputs)
            if (!editor.scalar(input))
                operands.insert(input);
        if (operands.size() != 1 || editor[*operands.begin()].shape != editor[last].shape ||
            editor.constant(*operands.begin()))
            continue;
        if (const std::optional<Curve> curve = curveThrough(probe(editor, run, *operands.begin()))) {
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
