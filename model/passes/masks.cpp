#include "model/passes/masks.h"

#include <algorithm>
#include <cmath>

namespace binpoint::passes {
namespace {

using Kind = op::Binary::Kind;

/// How much larger than any that was measured a score may be.
constexpr double scoreRoom = 1.5;
/// A score this far below another gets 2e-9 of its share.
constexpr double hidingGap = 20;

bool hasKind(const Node& node, Kind kind)
{
    const auto* binary = node.as<op::Binary>();
    return binary && binary->kind == kind;
}

bool takesClamp(const Node& node)
{
    const auto* unary = node.as<op::Unary>();
    return node.is<op::Binary>() || (unary && unary->curve.kind == Curve::Kind::Identity);
}

bool carriesMask(const Node& node)
{
    if (takesClamp(node))
        return !hasKind(node, Kind::Greater) && !hasKind(node, Kind::Divide);
    return !node.isIndex && (keepsValues(node) || node.is<op::Concat>());
}

/// A large factor makes a mask of a condition, but only sharpens scores.
void dropSharpeners(const Graph& graph, std::vector<bool>& sources, const std::vector<Extent>& extents)
{
    for (const Node& node : graph.nodes)
        if (hasKind(node, Kind::Multiply) && graph[node.inputs[1]].is<op::Constant>() &&
            !extents[node.inputs[0]].isWhole)
            sources[node.inputs[1]] = false;
}

/// A bound on what each node would hold if the masks were 0.
std::vector<double> scoreSizes(const Graph& graph, const std::vector<bool>& masked, const std::vector<Extent>& extents)
{
    std::vector<double> sizes(graph.size());
    for (NodeId id = 0; id < graph.size(); ++id) {
        const Node& node = graph[id];
        if (!masked[id] || node.inputs.empty())
            sizes[id] = masked[id] ? extents[id].largestUnmasked : extents[id].largest;
        else if (hasKind(node, Kind::Add) || hasKind(node, Kind::Subtract))
            sizes[id] = sizes[node.inputs[0]] + sizes[node.inputs[1]];
        else if (hasKind(node, Kind::Multiply))
            sizes[id] = sizes[node.inputs[0]] * sizes[node.inputs[1]];
        else
            for (const NodeId input : node.inputs)
                sizes[id] = std::max(sizes[id], sizes[input]);
    }
    return sizes;
}

/// The most that the node shrinks a mask in its first operand, other than to 0.
double weakestFactor(const Graph& graph, const Node& node)
{
    double weakest = 1;
    if (const auto* factors = hasKind(node, Kind::Multiply) ? graph[node.inputs[1]].as<op::Constant>() : nullptr)
        for (const double factor : *factors->values)
            weakest = factor == 0 ? weakest : std::min(weakest, std::abs(factor));
    return weakest;
}

/// A power of two, which every format holds exactly.
void shrinkMask(Node& constant, double depth)
{
    const auto enough = static_cast<float>(std::exp2(std::ceil(std::log2(depth))));
    std::vector<float> values = *constant.as<op::Constant>()->values;
    for (float& value : values)
        if (std::abs(value) >= std::max(mildestMask, enough))
            value = std::copysign(enough, value);
    constant.operation = op::Constant{std::make_shared<const std::vector<float>>(std::move(values))};
}

} // namespace

std::vector<bool> maskConstants(const Graph& graph)
{
    std::vector<bool> found;
    for (const Node& node : graph.nodes) {
        const auto* constant = node.as<op::Constant>();
        found.push_back(constant && std::ranges::any_of(*constant->values,
                                                        [](float value) { return std::abs(value) >= mildestMask; }));
    }
    return found;
}

std::vector<bool> maskPaths(const Graph& graph, const std::vector<bool>& sources)
{
    std::vector<bool> reached = sources;
    for (NodeId id = 0; id < graph.size(); ++id)
        if (carriesMask(graph[id]))
            for (const NodeId input : graph[id].inputs)
                reached[id] = reached[id] || reached[input];
    std::vector<bool> masked(graph.size());
    for (NodeId id = graph.size() - 1; id >= 0; --id)
        if (masked[id] || graph[id].is<op::Softmax>())
            for (const NodeId input : graph[id].inputs)
                masked[input] = reached[input];
    return masked;
}

void limitMasks(Graph& graph, std::vector<bool> sources, const std::vector<Extent>& extents, bool levels)
{
    dropSharpeners(graph, sources, extents);
    const std::vector<bool> masked = maskPaths(graph, sources);
    const std::vector<double> sizes = scoreSizes(graph, masked, extents);
    std::vector<double> depths(graph.size()); // that a mask needs in each node
    for (NodeId id = graph.size() - 1; id >= 0; --id) {
        Node& node = graph[id];
        if (node.is<op::Softmax>() && masked[node.inputs[0]]) {
            const double scores = scoreRoom * sizes[node.inputs[0]];
            depths[node.inputs[0]] = std::max(depths[node.inputs[0]], 2 * scores + hidingGap);
            if (Node& last = graph[computingNode(graph, node.inputs[0])]; levels && takesClamp(last))
                last.clamp.low = std::max(last.clamp.low, -static_cast<float>(std::floor(scores + hidingGap)));
        }
        if (!masked[id] || node.is<op::Input>())
            continue;
        if (node.is<op::Constant>()) {
            shrinkMask(node, depths[id]);
            continue;
        }
        node.inner = true;
        if (node.clamp.low <= -mildestMask && -node.clamp.low > depths[id])
            node.clamp.low = -unbounded;
        for (const NodeId input : node.inputs)
            depths[input] = std::max(depths[input], depths[id] / weakestFactor(graph, node));
    }
}

} // namespace binpoint::passes
