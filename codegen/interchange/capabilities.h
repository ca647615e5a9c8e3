#pragma once

#include "model/graph/operation.h"

#include <functional>

namespace binpoint::interchange {

/// What a runtime's operators do by themselves. translate() spells out the rest in plainer ones.
struct Capabilities {
    std::function<bool(const Curve&)> hasCurve;
    /// Whether a Conv's or a Pool's window can pad an input of this shape, whose channels are last.
    std::function<bool(const Window&, const Shape&, bool isPool)> hasPadding = [](auto&&...) { return true; };
    /// Along an axis of this length.
    std::function<bool(const op::Interpolate&, int)> hasInterpolation = [](auto&&...) { return false; };

    bool channelsLast = false; ///< in Conv and Pool
    bool hasGroups = true;     ///< a depthwise Conv is taken for granted
    /// Whether a transposed Conv has groups and dilation, and can crop its result.
    bool hasGeneralDeconvolution = true;
    bool fusesClamps = false;    ///< into Conv, Dense and Binary
    bool integerIndices = false; ///< else only constant indices are integers
    /// No value may be real, not even inside a layer. So preprocessing is left to the caller.
    bool integersOnly = false;

    /// The order of a channels-last tensor's axes in Conv and Pool.
    std::vector<int> windowOrder(int rank) const
    {
        return channelsLast ? identityOrder(rank) : channelsFirstOrder(rank);
    }
};

} // namespace binpoint::interchange
