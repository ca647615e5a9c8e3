#pragma once

#include "model/base/progress.h"
#include "model/program/program.h"
#include "model/quant/decibels.h"

namespace binpoint {

struct LayerComparison {
    double sqnrDb = perfectSqnrDb; ///< the error that the layer carries: its own and all from upstream
    double clippedShare = 0;       ///< of its float values, those outside its format
};

/// Fixed point against float, whatever the task. Assessment says what of this a user is shown.
struct Comparison {
    int samples = 0;
    double agreementPct = 0; ///< samples on which both pick the same class
    double sqnrDb = 0;       ///< over all outputs
    double logitSqnrDb = 0;  ///< the same before any final softmax, which makes it steadier on few samples
    std::vector<std::optional<double>> beforeSoftmaxDb; ///< by model output, where it ends in one, or in a ranking
    std::optional<double> floatAccuracyPct;
    std::optional<double> fixedAccuracyPct;
    std::vector<LayerComparison> layers; ///< by node; none unless asked for

    std::vector<Array> floatOutputs; ///< by model output, with the samples on axis 0
    std::vector<Array> fixedOutputs;
    /// By sample: the first output's largest element, or for a single value, whether it says yes.
    std::vector<int> floatClasses;
    std::vector<int> fixedClasses;
    /// Those for which a float output is NaN or infinite. They never agree, and no SQNR includes them.
    std::vector<int> undefinedSamples;
};

/// The least SQNR and the largest clipped share among these layers.
LayerComparison worstOf(const Comparison& comparison, const std::vector<NodeId>& nodes);

/// Names the samples that have no float result, if there are any.
std::optional<std::string> undefinedSamplesText(const Comparison& comparison);

struct CompareOptions {
    int sampleLimit = std::numeric_limits<int>::max(); ///< use only the first samples
    bool layers = true;
    bool remember = true; ///< keep this program's activations for the next comparison to start from
};

/// Compares programs of one graph with its float results on one set of samples. It caches activations, up to a cap, and
/// recomputes only what lies downstream of a difference from the program that it remembers.
/// Calls from several threads take turns.
class Comparator {
public:
    static constexpr std::int64_t defaultCacheBytes = std::int64_t{512} << 20;

    /// The samples are preprocessed.
    Comparator(std::shared_ptr<const Graph> graph, std::shared_ptr<const Dataset> samples,
               std::int64_t cacheBytes = defaultCacheBytes);
    ~Comparator();

    Comparison compare(const Program& program, const CompareOptions& options = {}, const Progress& progress = {});

private:
    struct Cache;
    std::unique_ptr<Cache> m_cache;
};

} // namespace binpoint
