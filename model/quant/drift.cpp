#include "model/quant/drift.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

using Drift = std::vector<double>;

/// How much of each operand's drift the node passes on, channel for channel; nothing if it mixes or bends them.
std::vector<double> operandShares(const Graph& graph, const Node& node)
{
    const auto* binary = node.as<op::Binary>();
    if (binary && (binary->kind == op::Binary::Kind::Add || binary->kind == op::Binary::Kind::Subtract))
        return {1, binary->kind == op::Binary::Kind::Add ? 1.0 : -1.0};
    const auto* reduce = node.as<op::Reduce>();
    const auto* unary = node.as<op::Unary>();
    const bool averages =
        reduce && reduce->kind == op::Reduce::Kind::Mean && graph[node.inputs[0]].shape.back() == node.shape.back();
    if (averages || node.is<op::Reshape, op::Pool, op::StepInput>() ||
        (unary && unary->curve.kind == Curve::Kind::Identity))
        return {1};
    return {};
}

Drift ownDrift(const Calibration& calibration, NodeId id, QFormat format)
{
    const TensorStatistics& tensor = calibration.tensors[id];
    const std::vector<float>& errors = calibration.refinements[id].meanErrors;
    const auto channels = std::ssize(tensor.channelMin);
    const auto candidate = std::ranges::find(tensor.candidates, format, &Score::format);
    if (errors.empty() || candidate == tensor.candidates.end())
        return Drift(channels);
    const auto first = errors.begin() + (candidate - tensor.candidates.begin()) * channels;
    return {first, first + channels};
}

} // namespace

std::vector<Drift> driftOf(const Calibration& calibration, const Plan& plan)
{
    const Graph& graph = *calibration.graph;
    std::vector<Drift> drifts;
    for (NodeId id = 0; id < graph.size(); ++id) {
        const Node& node = graph[id];
        const QFormat format = plan.nodes[id].format;
        const bool copies = keepsValues(node) && plan.nodes[node.inputs[0]].format == format;
        Drift& drift = drifts.emplace_back(ownDrift(calibration, id, format));
        if (copies)
            std::ranges::fill(drift, 0);

        const std::vector<double> shares = operandShares(graph, node);
        const Histogram& histogram = calibration.tensors[id].histogram;
        const double unclamped =
            node.clamp.active() ? 1 - static_cast<double>(histogram.zeros) / static_cast<double>(histogram.total()) : 1;
        int finest = format.fraction;
        for (std::size_t i = 0; i < shares.size(); ++i) {
            const Drift& carried = drifts[node.inputs[i]];
            finest = std::max(finest, plan.nodes[node.inputs[i]].format.fraction);
            for (std::size_t channel = 0; channel < drift.size() && drift.size() % carried.size() == 0; ++channel)
                drift[channel] += unclamped * shares[i] * carried[channel % carried.size()];
        }
        // Values on a finer grid that are rounded with ties up gain half a step of that grid on average.
        if (finest > format.fraction && (keepsValues(node) || node.is<op::Binary, op::Unary>()))
            for (double& value : drift)
                value += unclamped * std::ldexp(0.5, -finest);
    }
    return drifts;
}

} // namespace binpoint
