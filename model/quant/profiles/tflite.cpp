#include "model/quant/profiles/profile.h"

#include <algorithm>

namespace binpoint {
namespace {

/// TFLite's int8 kernels write these results in one format only.
std::optional<QFormat> fixedFormat(const Node& node)
{
    const auto* unary = node.as<op::Unary>();
    if (node.is<op::Softmax>() || (unary && unary->curve.kind == Curve::Kind::Sigmoid))
        return QFormat{8, 8, false};
    if (unary && unary->curve.kind == Curve::Kind::Tanh)
        return QFormat{8, 7, true};
    return std::nullopt;
}

/// A sigmoid or tanh in any other format is read from a table, which takes more time and memory than the operator.
bool needsTable(const Node& node, const NodePlan& plan, QFormat fixed)
{
    constexpr int bitsWorthIt = 2;
    return node.is<op::Unary>() && (plan.pinned || plan.format.fraction >= fixed.fraction + bitsWorthIt);
}

/// Calibration data without a positive case gives a detector such a format too.
void noteShortRange(const Graph& graph, Plan& plan, NodeId id, QFormat whole)
{
    const auto isOutput = [&](const Port& port) { return computingNode(graph, port.node) == id; };
    if (const NodePlan& node = plan.nodes[id]; !node.pinned && std::ranges::any_of(graph.outputs, isOutput))
        plan.problems.push_back(
            {Problem::Severity::Notice, graph[id].name,
             fmt::format("it has the format {}, which ends at {:.2g}, because its results were small "
                         "in calibration; set it to {} if they can be larger",
                         node.format.text(), node.format.highestReal(), whole.text())});
}

/// A sum that drops one bit meets a tie in half its values, and TFLite's kernel sets round ties differently. So the
/// layers before it round to the sum's step, where ties are rare, and every set computes the same sum.
void avoidRoundingInSums(const Graph& graph, Plan& plan)
{
    for (NodeId id = graph.size() - 1; id >= 0; --id) {
        const auto* binary = graph[id].as<op::Binary>();
        if (!binary || (binary->kind != op::Binary::Kind::Add && binary->kind != op::Binary::Kind::Subtract) ||
            graph[id].inner)
            continue;
        for (const NodeId operand : graph[id].inputs) {
            NodePlan& before = plan.nodes[operand];
            const bool dropsOneBit = before.format.fraction == plan.nodes[id].format.fraction + 1;
            if (dropsOneBit && !before.pinned && !graph.isOutput(operand) &&
                graph[operand].is<op::Conv, op::Dense, op::Binary>())
                --before.format.fraction;
        }
    }
}

class TfliteRules : public ProfileRules {
public:
    bool allowsWide() const override { return false; }
    bool spansProbabilities() const override { return false; }
    bool allowsChannelCeilings() const override { return false; }
    bool allowsScaledCurves() const override { return false; }

    void constrainTensors(const Calibration& calibration, Plan& plan) const override
    {
        const Graph& graph = *calibration.graph;
        avoidRoundingInSums(graph, plan);
        std::map<NodeId, QFormat> required;
        std::vector<std::vector<NodeId>> alike;
        for (const NodeId id : graph.layers()) {
            const Node& node = graph[id];
            if (const std::optional<QFormat> format = fixedFormat(node);
                format && needsTable(node, plan.nodes[id], *format)) {
                noteShortRange(graph, plan, id, *format);
            } else if (format) {
                requireFormat(graph, plan, id, *format, "TFLite fixes the format of a softmax");
                required[id] = *format;
            } else if (!node.isIndex && (keepsValues(node) || node.is<op::Pool, op::Interpolate>())) {
                alike.push_back({node.inputs[0], id});
            }
        }
        tieFormats(graph, plan, alike, required,
                   "in TFLite, pooling, resizing and moving data keep their input's format");
    }
};

} // namespace

std::unique_ptr<ProfileRules> tfliteRules()
{
    return std::make_unique<TfliteRules>();
}

} // namespace binpoint
