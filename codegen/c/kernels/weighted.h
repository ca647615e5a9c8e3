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
    /// Fixed point only. It includes the half that rounds a plain shift, and takes the input's zero point off every
    /// tap.
    std::vector<std::int64_t> bias;
    /// What that bias expects under a tap on padding: the input's zero point, or 0 where there is no such tap.
    std::int32_t paddingValue = 0;

    explicit Weighted(const Layer& convOrDense);

    int groupInputs() const { return inputs / groups; }
    int groupOutputs() const { return outputs / groups; }
    bool isDepthwise() const { return groups > 1 && groups == inputs && groups == outputs; }
    const IntegerWeights& integers() const { return std::get<IntegerWeights>(layer.arithmetic().rule); }
    Type weightType() const { return integers().bits <= 8 ? Type::I8 : Type::I16; }
    bool hasNibbles() const { return !layer.isFloat() && integers().bits == 4; }
    /// For a kernel that skips the taps on padding, and takes paddingValue off the others.
    std::vector<std::int64_t> biasWithoutPadding() const;
    /// Of any channel: the sum of its weights' sizes.
    std::int64_t largestWeightSum() const;
    bool hasMultipliers() const { return !layer.isFloat() && !layer.arithmetic().rescales.arePlain(); }
    /// Whether 32 bits take a sum all the way to its result: by a shift, or as
    /// ((model_high(sum, multiplier) >> wordShift) + 1 + 2 * zero point) >> 1.
    bool finishesInWords() const;
    /// By channel: the shifts in that formula, and otherwise the rescales' own.
    std::vector<int> wordShifts() const;
    std::vector<std::int32_t> multipliers() const;
    /// That formula's 1 + 2 * zero point.
    std::int32_t lastAddend() const { return 1 + 2 * layer.arithmetic().format.zeroPoint; }
    /// "conv", "depthwise" or "dense"
    std::string name() const;

    // Whether the channels differ in these, so that they are constants of the kernel.
    bool hasShifts() const;
    bool hasCeilings() const;
    /// Adds the constants `multipliers`, `shifts` and `ceilings`, where it has them.
    void addResultConstants(Kernel& kernel) const;

    /// The element for a sum that includes the bias. Without a channel, it goes by the variables of declareChannel().
    std::string result(const std::string& sum, const std::string& channel = {}) const;
    /// Reads a channel's constants once, since a compiler must read them again after every store of a byte.
    /// The bias becomes `start`.
    void declareChannel(Code& code, const std::string& channel, const std::string& biasIndex) const;
    /// Of so many results.
    void addResultWork(Work& work, double count) const;
};

} // namespace binpoint::c
