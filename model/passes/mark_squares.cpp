#include "model/graph/operation_facts.h"
#include "model/passes/each_pass.h"

#include <algorithm>

// Squaring doubles the bits that values span, and a root, a logarithm or a division then brings the small ones back
// up. So what lies between the two needs twice the bits of what was squared.

namespace binpoint::passes {
namespace {

/// The operand whose small values the node magnifies, if there is one.
std::optional<NodeId> magnifiedOperand(const Node& node)
{
    using enum Curve::Kind;
    if (const auto* binary = node.as<op::Binary>(); binary && binary->kind == op::Binary::Kind::Divide)
        return node.inputs[1];
    const auto* unary = node.as<op::Unary>();
    const bool isSteep = unary && (unary->curve.kind == Sqrt || unary->curve.kind == Log ||
                                   (unary->curve.kind == Power && unary->curve.alpha < 1));
    return isSteep ? std::optional(node.inputs[0]) : std::nullopt;
}

/// Whether the node only sums, scales, picks or moves energies.
bool carriesEnergy(const Graph& graph, const Node& node)
{
    using enum op::Binary::Kind;
    if (const Weights* weights = node.weights())
        return std::ranges::min(weights->kernel.values) >= 0;
    if (const auto* binary = node.as<op::Binary>())
        return binary->kind == Add || binary->kind == Subtract || binary->kind == Maximum ||
               (binary->kind == Multiply && graph[node.inputs[1]].is<op::Constant>());
    if (const auto* unary = node.as<op::Unary>())
        return unary->curve == Curve{};
    return !node.isIndex && !node.is<op::CallState>() &&
           (node.is<op::Pool, op::Reduce>() || factsOf(node).effect == Effect::Moves);
}

/// By node: whether it is a source or carries one's values, on the way to a node that magnifies them.
std::vector<bool> pathsToMagnifiers(const Graph& graph, std::vector<bool> reached)
{
    const std::vector<bool> sources = reached;
    for (NodeId id = 0; id < graph.size(); ++id)
        if (std::ranges::any_of(graph[id].inputs, [&](NodeId input) { return reached[input]; }))
            reached[id] = reached[id] || carriesEnergy(graph, graph[id]);
    std::vector<bool> onPath(graph.size());
    for (NodeId id = graph.size() - 1; id >= 0; --id) {
        if (const std::optional<NodeId> operand = magnifiedOperand(graph[id]))
            onPath[*operand] = reached[*operand];
        if (onPath[id] && !sources[id])
            for (const NodeId input : graph[id].inputs)
                onPath[input] = reached[input];
    }
    return onPath;
}

} // namespace

void markSquares(Graph& graph)
{
    std::vector<bool> squares(graph.size());
    std::transform(graph.nodes.begin(), graph.nodes.end(), squares.begin(), [](const Node& node) {
        const auto* spectrum = node.as<op::Spectrum>();
        return isSquare(node) || (spectrum && spectrum->kind != op::Spectrum::Kind::Complex && !spectrum->takesLog());
    });
    const std::vector<bool> energies = pathsToMagnifiers(graph, squares);
    std::vector<bool> roots(graph.size());
    for (NodeId id = 0; id < graph.size(); ++id) {
        Node& node = graph[id];
        node.squared = node.squared || energies[id];
        const auto* unary = node.as<op::Unary>();
        roots[id] =
            unary && unary->curve.kind != Curve::Kind::Log && magnifiedOperand(node) && energies[node.inputs[0]];
        for (NodeId source = id; energies[id] && squares[id] && (source == id || keepsValues(graph[source]));) {
            source = graph[source].inputs[0];
            graph[source].inner = true;
        }
    }
    // Magnitudes span as many bits as what was squared.
    const std::vector<bool> magnitudes = pathsToMagnifiers(graph, roots);
    for (NodeId id = 0; id < graph.size(); ++id)
        graph[id].inner = graph[id].inner || roots[id] || magnitudes[id];
}

} // namespace binpoint::passes
