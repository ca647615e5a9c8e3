#include "model/calibrate/channel_spaces.h"

#include "model/base/disjoint_sets.h"
#include "model/base/overloaded.h"
#include "model/graph/channels.h"
#include "model/graph/operation_facts.h"
#include "model/graph/outputs.h"
#include "model/quant/profiles/profile.h"

#include <algorithm>

namespace binpoint {
namespace {

bool scalesWithItsInput(const Clamp& clamp, bool allowsCeiling)
{
    return (clamp.low == 0 || clamp.low == -unbounded) && (allowsCeiling || clamp.high[0] == unbounded);
}

/// A product has the factors of one operand: not of a gate or a constant, which stay as they are.
std::vector<NodeId> scaledFactorOf(const Graph& graph, const Node& product)
{
    const auto stays = [&](NodeId id) {
        return graph[id].is<op::Constant>() || givesProbabilities(graph[computingNode(graph, id)]);
    };
    if (product.inputs[0] == product.inputs[1])
        return {};
    return {product.inputs[stays(product.inputs[0]) ? 1 : 0]};
}

/// The operands that, multiplied by one factor, multiply the node's result by it.
std::vector<NodeId> carriedOperands(const Graph& graph, const Node& node)
{
    using Operands = std::vector<NodeId>;
    using enum op::Binary::Kind;
    if (node.shape.empty() || node.isIndex || !scalesWithItsInput(node.clamp, false))
        return {};
    const auto allIf = [&](bool carries) { return carries ? node.inputs : Operands(); };
    return std::visit(Overloaded{[&](const op::OneOf<op::Pool, op::Reduce, op::Concat, op::Slice, op::Transpose,
                                                     op::Interpolate, op::Reshape> auto&) { return node.inputs; },
                                 [&](const op::Pad&) { return allIf(keepsValues(node)); },
                                 [&](const op::Unary& unary) {
                                     return allIf(unary.curve.kind == Curve::Kind::Identity ||
                                                  unary.curve.kind == Curve::Kind::LeakyRelu);
                                 },
                                 [&](const op::Binary& binary) {
                                     return binary.kind == Multiply ? scaledFactorOf(graph, node)
                                            : binary.kind == PRelu
                                                ? Operands{node.inputs[0]}
                                                : allIf(binary.kind != Divide && binary.kind != Greater);
                                 },
                                 [](const auto&) { return Operands(); }},
                      node.operation);
}

/// Whether each channel of a carrying node's result comes from the same channel of those operands.
bool leavesChannels(const Graph& graph, const Node& node, const std::vector<NodeId>& carried)
{
    const int last = node.rank() - 1;
    const auto hasSameChannels = [&](NodeId id) { return graph[id].shape.back() == node.shape.back(); };
    const bool keepsOrder =
        std::visit(Overloaded{[&](const op::Slice& slice) { return slice.steps[last] == 1; },
                              [&](const op::Transpose& transpose) { return transpose.order[last] == last; },
                              [&](const op::Interpolate& interpolate) { return interpolate.axis != last; },
                              [](const auto&) { return true; }},
                   node.operation);
    return node.is<op::Reshape>() || (keepsOrder && std::ranges::all_of(carried, hasSameChannels));
}

class SpaceFinder {
public:
    SpaceFinder(const Graph& graph, const Choices& choices)
        : m_graph(graph), m_rules(rulesOf(choices.settings.profile)), m_readers(graph.readers()),
          m_fixedLayer(sharesWeights(graph))
    {
        for (const auto& [layer, format] : choices.overrides.weights)
            for (const NodeId id : weightedNodes(graph, layer))
                m_fixedLayer[id] = true;
        for (NodeId id = 0; id < graph.size(); ++id) {
            m_fixedLayer[id] = m_fixedLayer[id] || graph[id].loop >= 0 || graph[id].squared;
            m_carried.push_back(isOwnScale(id) ? std::vector<NodeId>() : carriedOperands(graph, graph[id]));
        }
        m_fixedTensor = m_fixedLayer;
        for (const auto& [layer, format] : choices.overrides.outputs)
            if (const std::optional<NodeId> id = graph.find(layer))
                m_fixedTensor[*id] = true;
        for (const Port& port : graph.outputs)
            m_fixedTensor[port.node] = true;
    }

    std::vector<ChannelSpace> all() const
    {
        DisjointSets sets(m_graph.size());
        for (NodeId id = 0; id < m_graph.size(); ++id)
            for (const NodeId operand : m_carried[id])
                sets.join(id, operand);
        std::vector<ChannelSpace> spaces;
        for (const std::vector<NodeId>& tensors : sets.all())
            if (std::optional<ChannelSpace> space = spaceOf(tensors))
                spaces.push_back(std::move(*space));
        return spaces;
    }

private:
    bool isScalableCurve(NodeId id) const
    {
        return m_rules->allowsScaledCurves() && m_graph[id].is<op::Unary>() && m_carried[id].empty() &&
               m_graph[id].as<op::Unary>()->curve != Curve{};
    }

    bool isOwnConstant(NodeId id) const { return m_graph[id].is<op::Constant>() && m_readers[id].size() == 1; }

    /// A product with a constant that nothing else reads, which can take any factor.
    bool isOwnScale(NodeId id) const
    {
        const auto* binary = m_graph[id].as<op::Binary>();
        return binary && binary->kind == op::Binary::Kind::Multiply && isOwnConstant(m_graph[id].inputs[1]);
    }

    bool canMake(NodeId id) const
    {
        const Node& node = m_graph[id];
        if (node.weights() || isOwnScale(id))
            return scalesWithItsInput(node.clamp, node.weights() && m_rules->allowsChannelCeilings());
        return isOwnConstant(id) || (isScalableCurve(id) && !givesProbabilities(node));
    }

    bool canRead(NodeId reader, NodeId tensor) const
    {
        const Node& node = m_graph[reader];
        return !m_fixedLayer[reader] && node.inputs[0] == tensor &&
               (node.weights() || isOwnScale(reader) || isScalableCurve(reader));
    }

    bool allowsChannelFactors(const ChannelSpace& space, int channels) const
    {
        const auto takesThem = [&](NodeId id) {
            const Node& node = m_graph[id];
            const Node& holder = isOwnScale(id) ? m_graph[node.inputs[1]] : node;
            return node.weights() || (holder.is<op::Constant>() && holder.shape.back() == node.shape.back());
        };
        const auto keepsChannels = [&](NodeId id) {
            const Node& node = m_graph[id];
            return m_carried[id].empty()
                       ? takesThem(id) && node.shape.back() == channels
                       : node.shape.back() % channels == 0 && leavesChannels(m_graph, node, m_carried[id]);
        };
        const auto dividesThem = [&](NodeId id) {
            const Node& node = m_graph[id];
            return takesThem(id) && (node.weights() || m_graph[node.inputs[0]].shape.back() == node.shape.back());
        };
        return std::ranges::all_of(space.tensors, keepsChannels) && std::ranges::all_of(space.readers, dividesThem);
    }

    std::optional<ChannelSpace> spaceOf(const std::vector<NodeId>& tensors) const
    {
        if (std::ranges::all_of(tensors, [&](NodeId id) { return m_graph[id].inner; })) // 16 bits need no help
            return std::nullopt;
        ChannelSpace space{1, tensors};
        for (const NodeId id : tensors) {
            if (m_fixedTensor[id] || m_graph[id].shape.empty() || (m_carried[id].empty() && !canMake(id)))
                return std::nullopt;
            if (m_carried[id].empty())
                space.makers.push_back(id);
            for (const NodeId reader : m_readers[id]) {
                if (std::ranges::count(m_carried[reader], id) > 0)
                    continue;
                if (!canRead(reader, id))
                    return std::nullopt;
                space.readers.push_back(reader);
            }
        }
        if (const int channels = m_graph[tensors[0]].shape.back(); allowsChannelFactors(space, channels))
            space.channels = channels;
        std::erase_if(space.tensors, [&](NodeId id) { return m_graph[id].is<op::Constant>(); });
        return space;
    }

    const Graph& m_graph;
    std::unique_ptr<ProfileRules> m_rules;
    std::vector<std::vector<NodeId>> m_readers;
    std::vector<bool> m_fixedLayer; ///< its weights or its curve must stay
    std::vector<bool> m_fixedTensor;
    std::vector<std::vector<NodeId>> m_carried; ///< by node
};

} // namespace

std::vector<ChannelSpace> channelSpaces(const Graph& graph, const Choices& choices)
{
    return SpaceFinder(graph, choices).all();
}

std::vector<bool> sharesWeights(const Graph& graph)
{
    std::vector<bool> shares(graph.size());
    for (const std::vector<NodeId>& ids : weightSharers(graph))
        for (const NodeId id : ids)
            shares[id] = true;
    return shares;
}

} // namespace binpoint
