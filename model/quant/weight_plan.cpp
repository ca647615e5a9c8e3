#include "model/quant/weight_plan.h"

#include "model/quant/formats.h"
#include "model/quant/profiles/profile.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

/// The most bits that a bias or a shift may take, so that the accumulator has room left for the products.
int accumulatorRoom(int weightBits, QFormat input)
{
    return input.isLong() ? 58 : weightBits <= 8 ? 30 : 46;
}

class WeightPlanner {
public:
    WeightPlanner(const Calibration& calibration, const Choices& choices, Plan& plan)
        : m_calibration(calibration), m_graph(*calibration.graph), m_choices(choices), m_settings(choices.settings),
          m_rules(rulesOf(m_settings.profile)), m_plan(plan)
    {
    }

    void run()
    {
        std::vector<int> widenedBits(m_graph.size());
        for (const Widening& widening : m_calibration.widenings)
            if (widening.ofWeights && m_settings.method == Method::Auto && !m_settings.weightBitsGiven)
                widenedBits[widening.node] = std::max(widenedBits[widening.node], widening.bits);
        const std::map<NodeId, std::string> pins = weightPins();
        for (NodeId id = 0; id < m_graph.size(); ++id)
            if (pins.contains(id))
                pinWeights(id, pins.at(id));
            else if (m_graph[id].weights())
                chooseWeights(id, widenedBits[id]);
        m_rules->constrainWeights(m_calibration, m_plan);
    }

private:
    void note(Problem::Severity severity, const std::string& layer, const std::string& text)
    {
        m_plan.problems.push_back({severity, layer, text});
    }

    /// For each node, the name that its weights are pinned under.
    std::map<NodeId, std::string> weightPins()
    {
        std::map<NodeId, std::string> pins;
        for (const auto& [layer, format] : m_choices.overrides.weights) {
            const std::vector<NodeId> ids = weightedNodes(m_graph, layer);
            if (ids.empty() && m_graph.find(layer))
                note(Problem::Severity::Warning, layer,
                     "it has no weights, so the override of their format has no effect");
            else if (!format.isSigned)
                note(Problem::Severity::Error, layer,
                     fmt::format("weights are signed, so they cannot be {}", format.text()));
            else if (format.bits > 16)
                note(Problem::Severity::Error, layer,
                     fmt::format("weights have 4, 8 or 16 bits, so they cannot be {}", format.text()));
            else if (pinnedNode(m_graph, layer, format, m_settings.profile, m_plan.problems))
                for (const NodeId id : ids)
                    pins[id] = layer;
        }
        return pins;
    }

    void pinWeights(NodeId id, const std::string& layer)
    {
        const Node& node = m_graph[id];
        const Overrides& overrides = m_choices.overrides;
        const QFormat pin = overrides.weights.at(layer);
        NodePlan& plan = m_plan.nodes[id];
        plan.weights = {pin.bits, std::vector(node.shape.back(), pin.fraction)};
        plan.weightsPinned = true;
        const auto shifts = overrides.channelShifts.find(layer);
        plan.weightsUseLowest = shifts == overrides.channelShifts.end();
        if (plan.weightsUseLowest || m_settings.perTensor || !m_rules->allowsChannelShifts(node))
            return;
        if (shifts->second.size() != plan.weights.fractions.size())
            return note(Problem::Severity::Warning, layer,
                        fmt::format("its weights were pinned for {} channels and now have {}, so all get {}",
                                    shifts->second.size(), plan.weights.fractions.size(), pin.text()));
        std::ranges::transform(shifts->second, plan.weights.fractions.begin(),
                               [&](int shift) { return pin.fraction + shift; });
    }

    void chooseWeights(NodeId id, int widenedBits)
    {
        const Node& node = m_graph[id];
        NodePlan& plan = m_plan.nodes[id];
        const auto tuned = m_choices.tuning.weightBits.find(node.name);
        const bool isTuned = tuned != m_choices.tuning.weightBits.end();
        const int wanted = isTuned ? tuned->second : std::max(node.frontEnd ? 16 : m_settings.weightBits, widenedBits);
        const int bits = m_rules->allowsWide() ? wanted : 8;
        const Refinement* refinement =
            m_settings.method == Method::Auto ? m_calibration.refinementFor(id, bits) : nullptr;
        const bool refined = refinement && refinement->bits == bits && !refinement->fractions.empty();
        const bool isKept = m_settings.method == Method::Keep && !m_calibration.kept.empty() && !isTuned;
        plan.weights = isKept ? m_calibration.kept[id].weights
                              : WeightFormat{bits, refined ? refinement->fractions
                                                           : weightFractions(node.weights()->kernel, bits)};
        plan.weightsUseLowest = !plan.weights.scales.empty();
        std::vector<int>& fractions = plan.weights.fractions;

        const QFormat input = m_plan.nodes[node.inputs[0]].format;
        const int inputFraction = input.fraction;
        const int plainest = std::ranges::min(fractions);
        for (std::size_t channel = 0; channel < fractions.size(); ++channel) {
            const float bias = node.weights()->bias[channel];
            const int finest = bias == 0 ? plan.format.fraction : std::min(plan.format.fraction, -std::ilogb(bias) - 1);
            // A channel of zeros needs only enough bits for its bias to reach the output unharmed.
            if (fractions[channel] == QFormat::maxFraction)
                fractions[channel] = std::max(plainest == QFormat::maxFraction ? bits - 1 : plainest,
                                              plan.format.fraction - inputFraction);
            fractions[channel] =
                std::min(fractions[channel], finest + accumulatorRoom(plan.weights.bits, input) - inputFraction);
        }
        if (m_settings.perTensor || !m_rules->allowsChannelShifts(node))
            std::ranges::fill(fractions, std::ranges::min(fractions));
    }

    const Calibration& m_calibration;
    const Graph& m_graph;
    const Choices& m_choices;
    const Settings& m_settings;
    std::unique_ptr<ProfileRules> m_rules;
    Plan& m_plan;
};

} // namespace

void planWeights(const Calibration& calibration, const Choices& choices, Plan& plan)
{
    WeightPlanner(calibration, choices, plan).run();
}

} // namespace binpoint
