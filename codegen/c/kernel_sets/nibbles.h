#pragma once

#include "codegen/c/kernels/kernel.h"

namespace binpoint::c {

/// How a tuned kernel gets its weights. Those of 4 bits lie two in a byte in the constant `packed`, and are unpacked
/// into the scratch array `weights`, a piece at a time. Any others are the constant `weights`.
struct WeightStore {
    Type type = Type::I8; ///< as the kernel reads them
    bool isPacked = false;
    int piece = 0; ///< weights that are unpacked at once

    /// The weights are whole pieces.
    void addTo(Kernel& kernel, const std::vector<std::int16_t>& weights) const;
    /// Adds the statement that unpacks a piece, if one is needed.
    void unpack(Code& code, const std::string& pieceIndex) const;
    /// Whether its scratch is in proportion to what the layer favours. If not, the portable kernel needs none.
    bool isAffordable(Optimize optimize) const;
};

} // namespace binpoint::c
