#pragma once

#include "model/quant/plan.h"

namespace binpoint {

/// What a runtime can express. The defaults are Binpoint's own C, which takes everything.
class ProfileRules {
public:
    virtual ~ProfileRules() = default;

    /// Whether tensors and weights may have 16 bits. If not, the planner chooses 8 and reports pins that have more.
    virtual bool allowsWide() const { return true; }
    /// Likewise for unsigned tensors.
    virtual bool allowsUnsigned() const { return true; }

    /// Whether a final softmax or sigmoid gets a format for all of 0 to 1, whatever calibration saw.
    virtual bool spansProbabilities() const { return true; }

    /// Called once every tensor has the format that it would like, before the weights have theirs.
    virtual void constrainTensors(const Calibration&, Plan&) const {}
    /// Whether this Conv or Dense may have one weight shift per output channel.
    virtual bool allowsChannelShifts(const Node&) const { return true; }
    /// Called last.
    virtual void constrainWeights(const Calibration&, Plan&) const {}

    /// Whether equalization may turn a ReLU6's ceiling into one per channel.
    virtual bool allowsChannelCeilings() const { return true; }
    /// Whether it may scale a curve's operand and result, which costs a table nothing.
    virtual bool allowsScaledCurves() const { return true; }
};

std::unique_ptr<ProfileRules> rulesOf(Profile profile);
std::unique_ptr<ProfileRules> tfliteRules();

bool isExpressible(QFormat format, Profile profile);

/// The node that an override names. If there is none, or it cannot take the format, this adds the problem instead.
std::optional<NodeId> pinnedNode(const Graph& graph, const std::string& layer, QFormat format, Profile profile,
                                 Problems& problems);

/// Gives a node the one format that the runtime allows it. A pin that differs becomes an error that gives the rule.
void requireFormat(const Graph& graph, Plan& plan, NodeId id, QFormat format, const std::string& rule);

/// Gives the nodes of each group, and of groups that share a node, one format: the required or pinned one if there is
/// one, else the finest that covers them all. Pins that differ become errors that give the rule.
void tieFormats(const Graph& graph, Plan& plan, const std::vector<std::vector<NodeId>>& groups,
                const std::map<NodeId, QFormat>& required, const std::string& rule);

} // namespace binpoint
