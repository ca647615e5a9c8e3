#pragma once

namespace binpoint::passes {

/// The least magnitude that counts as a mask: BERT's.
inline constexpr float mildestMask = 1e4F;

/// What a tensor held on the calibration samples, for the rewrites that are only sound on such data.
struct Extent {
    float largest = 0;         ///< magnitude
    float largestUnmasked = 0; ///< of those below mildestMask
    bool isWhole = true;
};

} // namespace binpoint::passes
