#pragma once

#include "model/charts/chart.h"
#include "model/quant/histogram.h"

namespace binpoint {

/// A tensor's values, and what a format makes of them.
struct Spread {
    Histogram reals;
    std::optional<QFormat> format;
    std::optional<Histogram> rounded; ///< where rounding the reals to that one format would not give it

    /// Covers the values and the format's range, unless that is so wide that the values would shrink to a line.
    Axis valueAxis() const;
};

/// The float histogram with the fixed-point one over it, and the values that clip.
Chart histogramChart(const Spread& spread, const Axis& values, bool logarithmic = false);

} // namespace binpoint
