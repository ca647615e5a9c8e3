#include "model/base/disjoint_sets.h"
#include "model/quant/profiles/nnom.h"
#include "model/quant/profiles/nnom_cell.h"

#include <algorithm>

namespace binpoint::nnom {
namespace {

using Required = std::map<NodeId, QFormat>;
using Groups = std::vector<std::vector<NodeId>>;

/// States and gates lie between -1 and 1; all else in a cell has the range of the tables.
void addCellFormats(const Graph& graph, const WholeCell& cell, Required& required)
{
    const int extraBits = cell.kind == Cell::Kind::SimpleRnn ? 0 : 8;
    for (NodeId id = cell.first; id < cell.end; ++id) {
        const bool isUnit = id == cell.h || id == cell.before || isSquashing(graph[id]);
        if (id != cell.input)
            required[id] = {8 + extraBits, (isUnit ? unitFormat.fraction : tableFraction) + extraBits};
    }
    for (const NodeId id : cell.stored)
        required[id] = required.at(graph[id].inputs[0]);
    for (const NodeId id : cell.exits)
        required[id] = unitFormat;
}

/// The formats that the runtime fixes.
Required requiredFormats(const Graph& graph)
{
    Required required;
    for (NodeId id = 0; id < graph.size(); ++id)
        if (graph[id].is<op::Softmax>() || isSquashing(graph[id]))
            required[id] = unitFormat;
    for (const WholeCell& cell : wholeCells(graph))
        addCellFormats(graph, cell, required);
    return required;
}

/// NNoM's own average keeps its operand's format. Where that would leave it four bits or fewer, as with sparse values,
/// it gets a format of its own, and the header a routine for it.
bool outgrowsFormat(const Calibration& calibration, NodeId average)
{
    constexpr float wastedRange = 8;
    const auto largest = [&](NodeId id) {
        return std::max(-calibration.tensors[id].histogram.min, calibration.tensors[id].histogram.max);
    };
    return largest(average) > 0 && largest(average) * wastedRange < largest((*calibration.graph)[average].inputs[0]);
}

bool keepsFormat(const Calibration& calibration, NodeId id)
{
    const Node& node = (*calibration.graph)[id];
    const auto* unary = node.as<op::Unary>();
    if (unary && !isSquashing(node))
        return unary->curve.kind == Curve::Kind::Identity || hasActivation(node, {});
    return !node.isIndex && (keepsValues(node) || (isAverage(node) && !outgrowsFormat(calibration, id)));
}

bool alignsOperands(const Node& node)
{
    const auto* binary = node.as<op::Binary>();
    return node.is<op::Concat>() ||
           (binary && (binary->kind == op::Binary::Kind::Add || binary->kind == op::Binary::Kind::Subtract));
}

/// The nodes that share a format. A merge's other operands are not held to a fixed Q0.7, which would clip them;
/// the export rescales that operand instead.
Groups formatGroups(const Calibration& calibration, const Required& required)
{
    const Graph& graph = *calibration.graph;
    Groups groups;
    std::vector<bool> fixed(graph.size());
    const auto isFixed = [&](NodeId id) { return fixed[id]; };
    for (NodeId id = 0; id < graph.size(); ++id) {
        const Node& node = graph[id];
        if (required.contains(id)) {
            fixed[id] = true;
        } else if (keepsFormat(calibration, id)) {
            fixed[id] = fixed[node.inputs[0]];
            groups.push_back({node.inputs[0], id});
        } else if (alignsOperands(node) && !node.isIndex) {
            fixed[id] = node.is<op::Concat>() && std::ranges::all_of(node.inputs, isFixed);
            std::vector<NodeId>& group = groups.emplace_back(node.inputs);
            std::erase_if(group,
                          [&](NodeId input) { return fixed[input] != fixed[id] || graph[input].is<op::Constant>(); });
            if (node.is<op::Concat>())
                group.push_back(id);
        }
    }
    return groups;
}

void breaksRule(Plan& plan, const Node& node, const std::string& text)
{
    plan.problems.push_back({Problem::Severity::Error, node.name, text});
}

/// Gives a table's operand the table's own step, since NNoM truncates finer bits. An operand that something else needs
/// too keeps its format.
void fitTableOperand(const Graph& graph, const Groups& readers, NodeId curve, Plan& plan)
{
    std::vector<NodeId> chain{graph[curve].inputs[0]};
    while (keepsValues(graph[chain.back()]))
        chain.push_back(graph[chain.back()].inputs[0]);
    const auto isShared = [&](NodeId id) { return readers[id].size() > 1 || graph.isOutput(id); };
    if (!graph[chain.back()].is<op::Conv, op::Dense, op::Binary>() || std::ranges::any_of(chain, isShared))
        return;
    const auto pinned = std::ranges::find_if(chain, [&](NodeId id) { return plan.nodes[id].pinned; });
    if (pinned == chain.end()) {
        // The hard sigmoid is computed, not looked up, and is flat beyond 2.5.
        const bool isHard = graph[curve].as<op::Unary>()->curve.kind == Curve::Kind::HardSigmoid;
        for (const NodeId id : chain)
            plan.nodes[id].format = {8, isHard ? tableFraction + 1 : tableFraction};
    } else if (const QFormat format = plan.nodes[*pinned].format; !hasActivation(graph[curve], format)) {
        breaksRule(
            plan, graph[*pinned],
            fmt::format("the override {} breaks a rule: NNoM's sigmoid and tanh take Q3.4 to Q0.7", format.text()));
    }
}

/// NNoM takes the weights of all gates as one tensor.
void joinGateWeights(const Graph& graph, const std::vector<NodeId>& gates, Plan& plan)
{
    const auto fractionOf = [&](NodeId id) { return plan.nodes[id].weights.fractions[0]; };
    const NodeId leader = std::ranges::min(
        gates, {}, [&](NodeId id) { return std::pair(!plan.nodes[id].weightsPinned, fractionOf(id)); });
    const int fraction = fractionOf(leader);
    for (const NodeId id : gates) {
        if (plan.nodes[id].weightsPinned && fractionOf(id) != fraction)
            breaksRule(plan, graph[id],
                       fmt::format("the override of its weights breaks a rule: NNoM gives all gates one format, and "
                                   "'{}' has {}",
                                   graph[leader].name, QFormat{8, fraction}.text()));
        std::ranges::fill(plan.nodes[id].weights.fractions, fraction);
    }
}

/// The most fraction bits that a node's result can have without a left shift.
int finestResult(const Graph& graph, const Plan& plan, NodeId id)
{
    const Node& node = graph[id];
    const auto operand = [&](int index) { return plan.nodes[node.inputs[index]].format.fraction; };
    if (node.weights())
        return operand(0) + std::ranges::min(plan.nodes[id].weights.fractions);
    return node.is<op::Binary>() ? exactFraction(graph, node, operand(0), operand(1)).value_or(QFormat::maxFraction)
                                 : QFormat::maxFraction;
}

/// Takes fraction bits from each result that would need a left shift, and from the nodes that share its format.
void avoidLeftShifts(const Calibration& calibration, Plan& plan)
{
    const Graph& graph = *calibration.graph;
    const Required required = requiredFormats(graph);
    DisjointSets sets(graph.size());
    for (const std::vector<NodeId>& group : formatGroups(calibration, required))
        for (const NodeId id : group)
            sets.join(group[0], id);
    Groups open = sets.all();
    std::erase_if(open, [&](const std::vector<NodeId>& group) { return group.empty() || required.contains(group[0]); });

    const auto finestOf = [&](NodeId id) { return std::max(finestResult(graph, plan, id), QFormat::minFraction); };
    const auto pinOf = [&](const std::vector<NodeId>& group) {
        return std::ranges::find_if(group, [&](NodeId id) { return plan.nodes[id].pinned; });
    };
    for (bool changed = true; changed;) {
        changed = false;
        for (const std::vector<NodeId>& group : open) {
            const int finest = finestOf(std::ranges::min(group, {}, finestOf));
            if (plan.nodes[group[0]].format.fraction <= finest || pinOf(group) != group.end())
                continue;
            for (const NodeId id : group)
                plan.nodes[id].format.fraction = finest;
            changed = true;
        }
    }
    for (const std::vector<NodeId>& group : open) {
        const NodeId tightest = std::ranges::min(group, {}, finestOf);
        if (const QFormat format = plan.nodes[tightest].format; format.fraction > finestOf(tightest))
            breaksRule(plan, graph[*pinOf(group)],
                       fmt::format("the override {} breaks a rule: NNoM's shifts are never negative, so the result of "
                                   "'{}' can be {} at the finest",
                                   format.text(), graph[tightest].name, QFormat{8, finestOf(tightest)}.text()));
    }
}

class Rules : public ProfileRules {
public:
    bool allowsWide() const override { return false; }
    bool allowsUnsigned() const override { return false; }
    bool allowsChannelCeilings() const override { return false; }
    bool allowsScaledCurves() const override { return false; }
    bool allowsChannelShifts(const Node& node) const override { return node.is<op::Conv>() || runsAsConvolution(node); }

    void constrainTensors(const Calibration& calibration, Plan& plan) const override
    {
        const Graph& graph = *calibration.graph;
        const Required required = requiredFormats(graph);
        for (const auto& [id, format] : required)
            requireFormat(graph, plan, id, format,
                          graph[id].inner ? "NNoM fixes the formats inside a recurrent cell"
                                          : "NNoM fixes the result of sigmoid, tanh, softmax and recurrent layers");
        tieFormats(graph, plan, formatGroups(calibration, required), required,
                   "NNoM keeps one format at a merge, and across pools, ReLUs and changes of shape");
        const Groups readers = graph.readers();
        for (NodeId id = 0; id < graph.size(); ++id)
            if (isSquashing(graph[id]) && graph[id].loop < 0)
                fitTableOperand(graph, readers, id, plan);
    }

    void constrainWeights(const Calibration& calibration, Plan& plan) const override
    {
        const Graph& graph = *calibration.graph;
        for (const WholeCell& cell : wholeCells(graph)) {
            joinGateWeights(graph, cell.ofInput, plan);
            joinGateWeights(graph, cell.ofState, plan);
        }
        avoidLeftShifts(calibration, plan);
    }
};

} // namespace

std::unique_ptr<ProfileRules> makeRules()
{
    return std::make_unique<Rules>();
}

} // namespace binpoint::nnom
