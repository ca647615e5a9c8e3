#pragma once

#include "codegen/c/kernels/kernel.h"

namespace binpoint::c {

/// What every kernel for a Conv or Dense needs to know. The weights are [outputs][taps][groupInputs].
struct Weighted {
    const Layer& layer;
    int outputs = 0; ///< channels
    int inputs = 0;  ///< likewise
    int groups = 1;
    int depth = 0; ///< weights of one output channel
    /// Holds any partial sum of products, with the bias or without.
    Type exact = Type::Float;
    /// Fixed point only. It includes the half that rounds the shift.
    std::vector<std::int64_t> bias;

    explicit Weighted(const Layer& convOrDense);

    int groupInputs() const { return inputs / groups; }
    int groupOutputs() const { return outputs / groups; }
    bool isDepthwise() const { return groups > 1 && groups == inputs && groups == outputs; }
    const IntegerWeights& integers() const { return std::get<IntegerWeights>(layer.arithmetic().rule); }
    Type weightType() const { return integers().bits == 8 ? Type::I8 : Type::I16; }
    /// "conv", "depthwise" or "dense"
    std::string name() const;

    // Whether the channels differ in these, so that they are constants of the kernel.
    bool hasShifts() const;
    bool hasCeilings() const;
    /// Adds the constants `shifts` and `ceilings`, where it has them.
    void addResultConstants(Kernel& kernel) const;

    /// The element for a sum that includes the bias.
    std::string result(const std::string& sum, const std::string& channel) const;
};

} // namespace binpoint::c
