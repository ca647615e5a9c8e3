#pragma once

#include "model/base/error.h"
#include "model/quant/calibration.h"
#include "model/quant/settings.h"

namespace binpoint {

struct NodePlan {
    QFormat format;
    WeightFormat weights;
    bool pinned = false; ///< the format is the user's
    bool weightsPinned = false;
    bool weightsUseLowest = false; ///< the lowest integer, which only a typed format or a file's scale has use for

    bool operator==(const NodePlan&) const = default;
};

/// Raise this with any change to lower() that gives other integers for the same formats, and keep the old way for
/// plans that have an older number: a saved project must go on giving the integers that its firmware has.
/// From 2 on, a table may be spaced by the leading bit.
inline constexpr int latestLowering = 2;

/// Every format, resolved.
struct Plan {
    std::vector<NodePlan> nodes;
    Problems problems; ///< overrides that match no layer or break the profile's rules, and notices
    int lowering = latestLowering;

    bool operator==(const Plan&) const = default;
};

/// Cheap, and a function of its arguments alone.
Plan makePlan(const Calibration& calibration, const Choices& choices);

/// The nodes whose weights a layer's name means: its own, or all of a recurrent layer's.
std::vector<NodeId> weightedNodes(const Graph& graph, const std::string& layer);

/// The bytes of all weights and tensors that have more than 8 bits: what a plan spends on accuracy.
std::int64_t wideBytes(const Graph& graph, const Plan& plan);

/// "Q0.7", or "Q-2.9 to Q1.6" where the channels differ.
std::string describe(const WeightFormat& format);

/// Each channel in the Q format that holds its range.
WeightFormat plainFormats(WeightFormat weights);

/// The Q format that stands for all of a layer's channels: the one with the widest range.
QFormat widestFormat(const WeightFormat& weights);

/// An error if the graph has a front end and the profile has none.
Problems frontEndErrors(const Graph& graph, Profile profile);
/// How to do without it.
std::string networkAloneAdvice();

} // namespace binpoint
