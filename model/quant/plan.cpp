#include "model/quant/plan.h"

#include "model/base/audience.h"
#include "model/graph/state.h"
#include "model/quant/formats.h"
#include "model/quant/profiles/profile.h"
#include "model/quant/weight_plan.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

using Severity = Problem::Severity;

class Planner {
public:
    Planner(const Calibration& calibration, const Choices& choices)
        : m_calibration(calibration), m_graph(*calibration.graph), m_choices(choices), m_settings(choices.settings),
          m_rules(rulesOf(m_settings.profile)), m_nonNegative(nonNegativeNodes(m_graph, calibration.tensors)),
          m_readers(m_graph.readers()), m_plan{std::vector<NodePlan>(m_graph.size())}
    {
    }

    Plan run() &&
    {
        if (!m_rules->allowsWide() &&
            std::max({m_settings.activationBits, m_settings.weightBits, m_settings.ioBits.value_or(8)}) > 8)
            note(Severity::Error, "",
                 fmt::format("the {} profile has 8 bits only; use the native profile for 16", profileName()));
        if (m_settings.weightBits == 4 && m_settings.profile != Profile::Native)
            note(Severity::Error, "",
                 fmt::format("the {} profile has no weights of 4 bits; use the native profile", profileName()));
        std::ranges::copy(frontEndErrors(m_graph, m_settings.profile), std::back_inserter(m_plan.problems));
        if (keeps())
            checkKeeping();
        collectGivenFormats();
        collectWidenings();
        collectRunningSums();
        chooseWidths();
        if (m_settings.profile == Profile::Native)
            for (const std::vector<NodeId>& group : stateGroups(m_graph))
                tieState(group);
        for (NodeId id = 0; id < m_graph.size(); ++id)
            m_plan.nodes[id].format = tensorFormat(id);
        // A state that shares its next value's format is not rounded twice.
        for (NodeId id = 0; id < m_graph.size(); ++id)
            if (m_graph[id].is<op::LoopState, op::CallState>() && !m_given.contains(id) && !keeps())
                matchNextValue(id);
        m_rules->constrainTensors(m_calibration, m_plan);

        planWeights(m_calibration, m_choices, m_plan);
        checkPorts();
        noteWhetherToKeep();
        return std::move(m_plan);
    }

private:
    void note(Severity severity, const std::string& layer, const std::string& text)
    {
        m_plan.problems.push_back({severity, layer, text});
    }
    bool keeps() const { return m_settings.method == Method::Keep && !m_calibration.kept.empty(); }
    std::string profileName() const { return profileNames[m_settings.profile]; }
    int allowed(int bits) const { return m_rules->allowsWide() ? bits : 8; }
    bool isSigned(NodeId id) const { return !m_nonNegative[id] || !m_rules->allowsUnsigned(); }

    void checkKeeping()
    {
        const std::string otherwise =
            advice("give samples with --calib and choose another --method", "give it data and choose another method");
        if (m_settings.profile != Profile::Native)
            note(Severity::Error, "",
                 fmt::format("the method keep takes the file's scales, which the {} profile cannot hold; {}",
                             profileName(), otherwise));
        else if (m_settings.activationBitsGiven || m_settings.weightBitsGiven || m_settings.ioBits ||
                 m_settings.perTensor)
            note(Severity::Error, "",
                 "the method keep takes the file's widths and scales, so none can be asked for; leave them automatic, "
                 "or " +
                     otherwise);
    }

    void noteWhetherToKeep()
    {
        constexpr double worthSayingDb = 0.5;
        if (m_settings.method == Method::Auto && !m_settings.activationBitsGiven &&
            m_calibration.keepingGainDb > worthSayingDb)
            note(Severity::Notice, "",
                 fmt::format("keeping the file's own scales is {:.1f} dB more faithful on these samples; {}",
                             m_calibration.keepingGainDb, advice("use --method keep", "set Method to keep")));
    }

    /// A value that goes round from call to call is rounded once, where it is computed.
    void tieState(const std::vector<NodeId>& group)
    {
        int bits = 8;
        for (const NodeId id : group)
            bits = std::max(bits, m_widths[id]);
        std::optional<QFormat> format;
        for (const NodeId id : group) {
            const QFormat own = keeps() ? m_calibration.kept[id].format : freeFormat(id, bits);
            format = !format ? own : keeps() ? *format : covering(*format, own);
        }
        const auto standing = [&](NodeId id) {
            return std::pair(m_plan.nodes[id].pinned, m_given.contains(id) ? m_given.at(id).bits : 0);
        };
        if (const NodeId leader = std::ranges::max(group, {}, standing); m_given.contains(leader))
            format = m_given.at(leader);
        for (const NodeId id : group)
            if (!m_plan.nodes[id].pinned)
                m_given[id] = *format;
    }

    /// Sound stays the microphone's own integers, however quiet the samples were.
    bool isSound(NodeId input) const
    {
        constexpr float faintest = 0x1p-6F;
        const Node* spectrum = spectrumBehind(m_graph, input);
        const Histogram& seen = m_calibration.tensors[input].histogram;
        const float peak = std::max(-seen.min, seen.max);
        return spectrum && peak <= 1 && (peak >= faintest || spectrum->as<op::Spectrum>()->sampleRate > 0);
    }

    void collectGivenFormats()
    {
        for (const auto& [layer, format] : m_choices.tuning.outputs)
            if (const std::optional<NodeId> id = m_graph.find(layer); id && isExpressible(format, m_settings.profile))
                m_given[*id] = format;
        for (const Port& port : m_graph.inputs)
            if (isSound(port.node))
                m_given[port.node] = QFormat{16, 15};
        for (const auto* ports : {&m_graph.inputs, &m_graph.outputs})
            for (const Port& port : *ports)
                if (const auto kept = m_choices.interface.find(port.name);
                    kept != m_choices.interface.end() && isExpressible(kept->second, m_settings.profile) && !keeps())
                    m_given[port.node] = kept->second;
        for (const auto& [layer, format] : m_choices.overrides.outputs)
            if (const std::optional<NodeId> id =
                    pinnedNode(m_graph, layer, format, m_settings.profile, m_plan.problems)) {
                // Firmware must not find a layer in one format and its mere reshape, the output, in another.
                for (const Port& port : m_graph.outputs)
                    if (port.node != *id && computingNode(m_graph, port.node) == *id && !m_plan.nodes[port.node].pinned)
                        m_given.erase(port.node);
                m_given[*id] = format;
                m_plan.nodes[*id].pinned = true;
            }
    }

    void collectWidenings()
    {
        m_widened.assign(m_graph.size(), 0);
        for (const Widening& widening : m_calibration.widenings) {
            const bool isConstant = m_graph[widening.node].is<op::Constant>();
            if (m_settings.method == Method::Auto && !widening.ofWeights &&
                !(isConstant ? m_settings.weightBitsGiven : m_settings.activationBitsGiven))
                m_widened[widening.node] = std::max(m_widened[widening.node], widening.bits);
        }
    }

    /// Once a running sum is large, 16 bits round its slow changes away, and the state sticks.
    void collectRunningSums()
    {
        constexpr float large = 4;
        m_isRunningSum = accumulatingNodes(m_graph);
        for (NodeId id = 0; id < m_graph.size(); ++id) {
            const Histogram& seen = m_calibration.tensors[id].histogram;
            m_isRunningSum[id] = m_isRunningSum[id] && std::max(-seen.min, seen.max) > large && m_rules->allowsWide();
        }
    }

    QFormat freeFormat(NodeId id, int bits) const
    {
        constexpr double roomToGrow = 64; // a device runs for longer than any recording
        const TensorStatistics& tensor = m_calibration.tensors[id];
        return m_isRunningSum[id] && bits == 32
                   ? minMaxFormat(roomToGrow * tensor.histogram.min, roomToGrow * tensor.histogram.max, bits, true)
                   : chooseFormat(tensor, m_settings.method, bits, isSigned(id));
    }

    int portWidth(NodeId id) const
    {
        if (const auto given = m_given.find(id); given != m_given.end())
            return given->second.bits;
        const bool pays = m_settings.method == Method::Auto && std::ranges::count(m_calibration.widePorts, id) > 0;
        return m_settings.ioBits.value_or(std::max(pays ? 16 : m_settings.activationBits, m_widened[id]));
    }

    void chooseWidths()
    {
        for (NodeId id = 0; id < m_graph.size(); ++id) {
            const Node& node = m_graph[id];
            const auto isTableOf = [&](NodeId reader) { return m_graph[reader].is<op::Gather, op::MatMul>(); };
            if (node.is<op::Constant>())
                m_widths.push_back(
                    std::max(std::ranges::any_of(m_readers[id], isTableOf) ? std::max(m_settings.weightBits, 8) : 16,
                             m_widened[id]));
            else if (node.is<op::Input>())
                m_widths.push_back(portWidth(id));
            else
                m_widths.push_back(std::max(node.squared || m_isRunningSum[id] ? 32
                                            : node.inner || node.frontEnd      ? 16
                                                                               : m_settings.activationBits,
                                            m_widened[id]));
        }
        for (const Node& node : m_graph.nodes)
            if (const auto* top = node.as<op::TopK>(); top && top->givesIndices && !m_settings.activationBitsGiven)
                widenScores(node.inputs[0]);
        for (const Port& port : m_graph.outputs) {
            const int bits = portWidth(port.node);
            const NodeId logits = computingNode(m_graph, logitsOf(m_graph, port.node));
            for (NodeId id = port.node; !m_graph[id].is<op::Input, op::Constant>(); id = m_graph[id].inputs[0]) {
                m_widths[id] =
                    id < computingNode(m_graph, port.node) ? std::max(std::min(bits, 16), m_widths[id]) : bits;
                if (id == logits)
                    break;
            }
            const NodeId last = computingNode(m_graph, port.node);
            m_finalNodes.push_back(last);
            if (const auto given = m_given.find(port.node); given != m_given.end() && !m_graph[last].is<op::Input>())
                m_given.try_emplace(last, given->second);
        }
    }

    /// Coarse scores tie, and then the first wins. A few of them cost nothing to widen.
    void widenScores(NodeId id)
    {
        constexpr int fewScores = 1024;
        if (const NodeId scores = computingNode(m_graph, id);
            m_graph[id].size() <= fewScores && !m_graph[scores].is<op::Input>())
            m_widths[scores] = std::max(m_widths[scores], 16);
    }

    bool keepsOperandFormat(NodeId id) const
    {
        const Node& node = m_graph[id];
        if (!keepsValues(node))
            return false;
        const NodeId operand = node.inputs[0];
        if (m_plan.nodes[operand].format.bits == allowed(m_widths[id]))
            return true;
        if (m_widened[id] > m_plan.nodes[operand].format.bits && !m_graph.isOutput(id))
            return true; // more bits would hold no more
        const bool leavesCell = m_graph[operand].inner && !node.inner && !node.frontEnd && m_widened[id] == 0;
        const bool takesPortWidth = m_graph.isOutput(id) && !m_plan.nodes[computingNode(m_graph, id)].pinned;
        return !leavesCell && !takesPortWidth && !node.is<op::Pool, op::Reduce, op::Gather>();
    }

    QFormat tensorFormat(NodeId id) const
    {
        const Node& node = m_graph[id];
        const auto isIndexOf = [&](NodeId reader) {
            return m_graph[reader].isIndex || (m_graph[reader].is<op::Gather>() && m_graph[reader].inputs[1] == id);
        };
        if (node.isIndex || (node.is<op::Constant>() && std::ranges::any_of(m_readers[id], isIndexOf)))
            return QFormat::index();
        if (const auto given = m_given.find(id); given != m_given.end())
            return given->second;
        if (keeps()) {
            const std::vector<KeptFormats>& kept = m_calibration.kept;
            const bool follows = keepsValues(node) && kept[node.inputs[0]].format == kept[id].format;
            return follows ? m_plan.nodes[node.inputs[0]].format : kept[id].format;
        }
        if (keepsOperandFormat(id))
            return m_plan.nodes[node.inputs[0]].format;
        const int bits = allowed(m_widths[id]);
        const TensorStatistics& tensor = m_calibration.tensors[id];
        if (node.is<op::Constant>())
            return minMaxFormat(tensor.histogram.min, tensor.histogram.max, bits, isSigned(id) || bits == 32);
        if (const auto whole = probabilityFormat(node, bits, isSigned(id));
            whole && m_rules->spansProbabilities() && std::ranges::count(m_finalNodes, id) > 0)
            return *whole;
        return freeFormat(id, bits);
    }

    void matchNextValue(NodeId state)
    {
        const QFormat next = m_plan.nodes[m_graph[state].inputs.back()].format;
        const Histogram& seen = m_calibration.tensors[state].histogram;
        if (seen.min >= next.lowestReal() && seen.max <= next.highestReal())
            m_plan.nodes[state].format = next;
    }

    void checkPorts()
    {
        for (const Port& port : m_graph.inputs)
            if (port.normalisation)
                note(Severity::Notice, m_graph[port.node].name,
                     "no one format holds this input's raw values, so its normalisation has become preprocessing: "
                     "set_input applies it, and the input buffer holds normalised values");
        for (const Port& port : m_graph.inputs)
            if (const NodePlan& plan = m_plan.nodes[port.node]; !plan.format.isSigned && !plan.pinned && !keeps())
                note(Severity::Notice, m_graph[port.node].name,
                     fmt::format("the input is unsigned ({}) only because no sample was negative; a negative value "
                                 "will become 0, so "
                                 "give it a signed format if there can be one",
                                 plan.format.text()));
        for (const auto* ports : {&m_graph.inputs, &m_graph.outputs})
            for (const Port& port : *ports)
                if (m_choices.interface.contains(port.name) && !m_plan.nodes[port.node].pinned &&
                    !m_graph[port.node].isIndex && !keeps() && !isSound(port.node))
                    checkKeptFormat(port.node);
    }

    void checkKeptFormat(NodeId id)
    {
        constexpr double toleratedLossDb = 10;
        const QFormat kept = m_plan.nodes[id].format;
        const TensorStatistics& tensor = m_calibration.tensors[id];
        const QFormat fresh = chooseFormat(tensor, Method::Mse, kept.bits, isSigned(id));
        if (probabilityFormat(m_graph[computingNode(m_graph, id)], kept.bits, kept.isSigned) || kept == fresh ||
            kept == chooseFormat(tensor, Method::MinMax, kept.bits, isSigned(id)) ||
            score(tensor.histogram, fresh).sqnrDb - score(tensor.histogram, kept).sqnrDb < toleratedLossDb)
            return;
        note(Severity::Warning, m_graph[id].name,
             fmt::format("{} is kept because firmware may rely on it, but it no longer fits values from {:.4g} to "
                         "{:.4g}; set the layer to "
                         "auto to get {}",
                         kept.text(), tensor.histogram.min, tensor.histogram.max, fresh.text()));
    }

    const Calibration& m_calibration;
    const Graph& m_graph;
    const Choices& m_choices;
    const Settings& m_settings;
    std::unique_ptr<ProfileRules> m_rules;
    std::vector<bool> m_nonNegative;
    std::vector<std::vector<NodeId>> m_readers;
    Plan m_plan;
    std::map<NodeId, QFormat> m_given; ///< by a pin, the interface or the tuning
    std::vector<int> m_widened;        ///< by node: the bits that `auto` gives it, or 0
    std::vector<bool> m_isRunningSum;
    std::vector<int> m_widths;
    std::vector<NodeId> m_finalNodes; ///< those that compute the outputs
};

} // namespace

Plan makePlan(const Calibration& calibration, const Choices& choices)
{
    return Planner(calibration, choices).run();
}

std::vector<NodeId> weightedNodes(const Graph& graph, const std::string& layer)
{
    if (const std::optional<NodeId> id = graph.find(layer); id && graph[*id].weights())
        return {*id};
    std::vector<NodeId> ids = graph.layers();
    std::erase_if(ids,
                  [&](NodeId id) { return !graph[id].weights() || std::ranges::count(graph[id].sources, layer) == 0; });
    return ids;
}

std::int64_t wideBytes(const Graph& graph, const Plan& plan)
{
    std::int64_t bytes = 0;
    for (const NodeId id : graph.layers()) {
        if (const QFormat format = plan.nodes[id].format;
            format.bits > 8 && !format.holdsIndices && !graph[id].is<op::Reshape>())
            bytes += std::int64_t{graph[id].size()} * format.bits / 8;
        if (graph[id].weights() && plan.nodes[id].weights.bits == 16)
            bytes += 2 * std::ssize(graph[id].weights()->kernel.values);
    }
    return bytes;
}

std::string describe(const WeightFormat& format)
{
    if (format.fractions.empty())
        return {};
    if (!format.scales.empty()) {
        std::vector<float> steps;
        for (std::size_t channel = 0; channel < format.scales.size(); ++channel)
            steps.push_back(std::ldexp(format.scales[channel], -format.fractions[channel]));
        const auto [least, most] = std::ranges::minmax(steps);
        return least == most ? fmt::format("{:.3g}*int{}", most, format.bits)
                             : fmt::format("{:.2g} to {:.2g}*int{}", least, most, format.bits);
    }
    const auto [coarsest, finest] = std::ranges::minmax(format.fractions);
    const std::string text = QFormat{format.bits, finest}.text();
    return coarsest == finest ? text : text + " to " + QFormat{format.bits, coarsest}.text();
}

WeightFormat plainFormats(WeightFormat weights)
{
    for (std::size_t channel = 0; channel < weights.scales.size(); ++channel)
        weights.fractions[channel] -= weights.scales[channel] > 1 ? 1 : 0;
    weights.scales.clear();
    return weights;
}

QFormat widestFormat(const WeightFormat& weights)
{
    return {weights.bits, weights.fractions.empty() ? 0 : std::ranges::min(plainFormats(weights).fractions), true};
}

Problems frontEndErrors(const Graph& graph, Profile profile)
{
    const auto spectrum = std::ranges::find_if(graph.nodes, &Node::is<op::Spectrum>);
    if (profile == Profile::Native || spectrum == graph.nodes.end())
        return {};
    return {{.layer = spectrum->name,
             .text = fmt::format("the {} profile has no front end; {}", profileNames[profile], networkAloneAdvice())}};
}

std::string networkAloneAdvice()
{
    return "take the network alone " + advice("with --network-alone", "with File > Leave out the front end") +
           ", and compute its features in the firmware";
}

} // namespace binpoint
