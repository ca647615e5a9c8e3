#pragma once

#include "model/base/progress.h"
#include "model/data/dataset.h"
#include "model/quant/histogram.h"
#include "model/quant/settings.h"

#include <array>

namespace binpoint {

struct TensorStatistics {
    Histogram histogram;
    std::vector<float> channelMin; ///< along the last axis
    std::vector<float> channelMax;
    /// The 8-bit min-max format with 0 to 3 more fraction bits, measured on the samples themselves.
    std::array<Score, 4> candidates;
    bool rescaled = false; ///< equalization scaled its channels, so its values are not the saved model's
};

/// What `auto` learnt about one node. Each part may be empty.
struct Refinement {
    /// The mean of the input under each weight, [groups][taps]: with it, any rounding's mean error moves into the bias.
    std::vector<float> meanInput;
    /// Weights rounded with error feedback. They serve while the plan gives the channel these bits and this fraction.
    int bits = 8;
    std::vector<int> fractions;
    std::vector<std::int8_t> kernel;
    std::vector<float> biasShifts; ///< by channel, or none: what those need for the rounding of earlier layers

    /// Each channel's mean error in each of the tensor's candidate formats, [candidates][channels].
    std::vector<float> meanErrors;
};

/// One thing that `auto` tried.
struct Technique {
    std::string name;
    bool applied = false;
    double gainDb = 0;  ///< SQNR on calibration samples, before any final softmax
    std::string detail; ///< what it did and cost, where that needs saying
    bool widensPorts = false;
    bool widensLayers = false;

    /// Widths that the user gave stand.
    bool isOverruledBy(const Settings& settings) const
    {
        return applied && ((widensPorts && settings.ioBits) || (widensLayers && settings.activationBitsGiven));
    }
};

/// More bits that `auto` gives one tensor, or one layer's weights.
struct Widening {
    NodeId node = 0;
    bool ofWeights = false;
    int bits = 16;
};

struct WeightFormat {
    int bits = 8;
    std::vector<int> fractions; ///< by output channel; none for a node without weights
    std::vector<float> scales;  ///< likewise, as in a QFormat; none unless they are a quantized file's

    bool operator==(const WeightFormat&) const = default;
};

/// What `keep` gives one node.
struct KeptFormats {
    QFormat format;
    WeightFormat weights;
    bool isChosen = false; ///< the file does not say, so the format is one that holds all that the node can give
};

struct Calibration {
    /// The float graph that was measured: the deployed one, equalized where `auto` chose to. The outputs are the same.
    std::shared_ptr<const Graph> graph;
    int samples = 0; ///< with none, the tensors have only their possible ranges, and empty histograms
    std::vector<TensorStatistics> tensors; ///< by node
    std::vector<Refinement> refinements;   ///< by node; none unless the method was `auto`
    std::vector<Refinement> nibbles;       ///< likewise, for weights of 4 bits, and without mean errors
    std::vector<NodeId> widePorts;         ///< inputs and outputs that `auto` found worth 16 bits
    std::vector<Technique> techniques;
    std::vector<Widening> widenings;
    bool withholds = false;        ///< it learnt nothing but ranges from the samples that splitForVerdict() sets apart
    Problems doubts;               ///< about the samples, each with its fix after a semicolon
    std::vector<KeptFormats> kept; ///< by node; none unless the method was `keep`
    double keepingGainDb = 0;      ///< `auto` on a quantized file: how much more faithful `keep` was on the samples

    /// What serves a node's weights of that width; null if nothing does.
    const Refinement* refinementFor(NodeId id, int weightBits) const
    {
        const std::vector<Refinement>& all = weightBits == 4 && !nibbles.empty() ? nibbles : refinements;
        return all.empty() ? nullptr : &all[id];
    }
};

} // namespace binpoint
