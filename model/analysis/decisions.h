#pragma once

#include "model/analysis/evidence.h"

#include <functional>

/// What a model decides, in float and in fixed point. The measures count it, and the charts draw it.
namespace binpoint {

using Reals = std::span<const float>;

/// Visits the samples for which float has a result.
void forEachDefined(const Comparison& comparison, const std::function<void(int)>& visit);

/// One output of one sample, in float and in fixed point, and the sample's targets if there are any.
struct SampleResult {
    SampleResult(const Evidence& evidence, int sample, int output = 0);

    Reals inFloat;
    Reals inFixed;
    Reals targets;
};

double squaredDistance(Reals a, Reals b);
double dotProduct(Reals a, Reals b);
double cosineSimilarity(Reals a, Reals b);

/// A number that says yes if it is high enough.
struct ScoredCase {
    int sample = 0;
    double inFloat = 0;
    double inFixed = 0;
    bool truth = false;
};

struct Scores {
    std::vector<ScoredCase> cases; ///< by sample
    bool hasTruth = false;
    float threshold = 0;
};

/// The first output. But a detector is measured by its probabilities, or else by the logits of its smallest output.
int measuredOutput(Task task, const Evidence& evidence);

/// Each score of a detector, or of a model with several labels. Without labels, the truth is what float says.
Scores detectionScores(Task task, const Evidence& evidence);

/// The first input of a sample, as an autoencoder should give it back.
std::vector<float> reconstructionTarget(const Evidence& evidence, int sample);
/// The mean squared error of an output against that.
double reconstructionError(const Evidence& evidence, int sample, Reals output);

/// Each sample's error of reconstruction. It has the truth if there are normal samples and anomalies.
Scores anomalyScores(const Evidence& evidence);

/// The class at each place of the first output. Without targets, the truth is float's.
struct Masks {
    std::vector<int> inFloat;
    std::vector<int> inFixed;
    std::vector<int> truth;

    /// The share of places at which float and fixed point differ.
    double differingShare() const;
};

Masks masksOf(const Evidence& evidence, int sample);

/// Yes-or-no decisions against the truth.
struct Decisions {
    std::int64_t hits = 0;
    std::int64_t misses = 0;
    std::int64_t falseAlarms = 0;

    void add(bool said, bool truth);
    bool any() const { return hits + misses + falseAlarms > 0; }
    double f1() const;
    double overlap() const;
};

/// The masks of all samples, counted by class.
struct MaskCounts {
    explicit MaskCounts(const Evidence& evidence);

    std::vector<Decisions> inFloat;
    std::vector<Decisions> inFixed;
    std::vector<double> differingShares; ///< by sample; 1 where float has no result
};

} // namespace binpoint
