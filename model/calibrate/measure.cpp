#include "model/calibrate/measure.h"

#include "model/base/parallel.h"
#include "model/quant/decibels.h"
#include "model/quant/formats.h"
#include "model/sim/run.h"

#include <atomic>

namespace binpoint {
namespace {

/// Squared values, and for each candidate squared errors and clipped values.
struct CandidateSums {
    double signal = 0;
    std::array<double, 4> noise{};
    std::array<double, 4> clipped{};
};

void widenRanges(TensorStatistics& tensor, std::span<const float> values)
{
    const std::size_t channels = tensor.channelMin.size();
    for (std::size_t start = 0; start < values.size(); start += channels)
        for (std::size_t channel = 0; channel < channels; ++channel) {
            tensor.channelMin[channel] = std::min(tensor.channelMin[channel], values[start + channel]);
            tensor.channelMax[channel] = std::max(tensor.channelMax[channel], values[start + channel]);
        }
}

void addErrors(CandidateSums& sums, const std::array<Score, 4>& candidates, std::span<const float> values)
{
    // Adding and removing this rounds to a whole number. Which way ties go does not change the error.
    constexpr double rounder = 0x1.8p52;
    for (const double value : values)
        sums.signal += value * value;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        const QFormat format = candidates[i].format;
        const double scale = 1 / format.step();
        const double lowest = format.lowest();
        const double highest = format.highest();
        double noise = 0;
        int clipped = 0;
        for (const double value : values) {
            const double error =
                value * scale - (std::min(std::max(value * scale, lowest), highest) + rounder - rounder);
            noise += error * error;
            clipped += std::abs(error) > 0.5 ? 1 : 0;
        }
        sums.noise[i] += noise / (scale * scale);
        sums.clipped[i] += clipped;
    }
}

} // namespace

void visitTensors(const std::shared_ptr<const Graph>& graph, const Dataset& samples, const Progress& progress,
                  const std::function<void(const Visit&, NodeId, std::span<const float>)>& visitor)
{
    std::vector<FloatSimulator> simulators(workersFor(*graph), floatSimulator(graph));
    std::atomic<int> done = 0;
    parallelFor(shardCount, static_cast<int>(simulators.size()), {}, [&](int worker, int shard) {
        const auto startOf = [&](std::int64_t index) { return static_cast<int>(index * samples.count / shardCount); };
        for (Visit visit{worker, shard, startOf(shard)}; visit.sample < startOf(shard + 1); ++visit.sample) {
            progress.report(static_cast<double>(done++) / samples.count);
            setInputs(simulators[worker], samples, visit.sample);
            simulators[worker].run([&](NodeId id, std::span<float> values) { visitor(visit, id, values); });
        }
    });
}

std::vector<TensorStatistics> measureRanges(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                                            const Progress& progress)
{
    std::vector<TensorStatistics> tensors;
    for (const Node& node : graph->nodes) {
        const int channels = node.shape.empty() ? 1 : node.shape.back();
        tensors.push_back(
            {.channelMin = std::vector(channels, unbounded), .channelMax = std::vector(channels, -unbounded)});
    }
    std::vector byWorker(workersFor(*graph), tensors);
    visitTensors(graph, samples, progress, [&](const Visit& visit, NodeId id, std::span<const float> values) {
        if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
            refuse("layer '{}' gives NaN or infinity for sample {}, which no fixed-point format holds; check the "
                   "data's scale",
                   (*graph)[id].name, visit.sample);
        widenRanges(byWorker[visit.worker][id], values);
    });
    for (NodeId id = 0; id < graph->size(); ++id) {
        TensorStatistics& tensor = tensors[id];
        for (const auto& seen : byWorker)
            if (seen[id].channelMin[0] != unbounded) {
                widenRanges(tensor, seen[id].channelMin);
                widenRanges(tensor, seen[id].channelMax);
            }
        // Adding 0 turns -0 into 0: which of the two was met first depends on the threads.
        for (auto* bounds : {&tensor.channelMin, &tensor.channelMax})
            std::ranges::transform(*bounds, bounds->begin(), [](float bound) { return bound + 0.0F; });
        tensor.histogram =
            Histogram::covering(std::ranges::min(tensor.channelMin), std::ranges::max(tensor.channelMax));
    }
    return tensors;
}

std::vector<TensorStatistics> measureTensors(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                                             const Progress& progress)
{
    std::vector<TensorStatistics> tensors = measureRanges(graph, samples, progress.part(0, 0.4));
    const std::vector<bool> nonNegative = nonNegativeNodes(*graph, tensors);
    std::vector<std::vector<Histogram>> histograms(workersFor(*graph));
    for (NodeId id = 0; id < graph->size(); ++id) {
        QFormat format = minMaxFormat(tensors[id].histogram.min, tensors[id].histogram.max, 8, !nonNegative[id]);
        for (Score& candidate : tensors[id].candidates) {
            candidate.format = format;
            format.fraction = std::min(format.fraction + 1, QFormat::maxFraction);
        }
        for (auto& ofWorker : histograms)
            ofWorker.push_back(tensors[id].histogram);
    }

    std::vector sums(graph->size(), std::vector<CandidateSums>(shardCount));
    visitTensors(graph, samples, progress.part(0.4, 1),
                 [&](const Visit& visit, NodeId id, std::span<const float> values) {
                     if (visit.sample > 0 && (*graph)[id].is<op::Constant>())
                         return;
                     histograms[visit.worker][id].add(values);
                     addErrors(sums[id][visit.shard], tensors[id].candidates, values);
                 });

    for (NodeId id = 0; id < graph->size(); ++id) {
        TensorStatistics& tensor = tensors[id];
        for (const auto& ofWorker : histograms)
            tensor.histogram.merge(ofWorker[id]);
        for (std::size_t i = 0; i < tensor.candidates.size(); ++i) {
            RangeEffect effect;
            for (const CandidateSums& shard : sums[id])
                effect = {effect.signal + shard.signal, effect.noise + shard.noise[i],
                          effect.clipped + shard.clipped[i]};
            Score& candidate = tensor.candidates[i];
            candidate.kld = score(tensor.histogram, candidate.format).kld;
            candidate.sqnrDb = sqnrDb(effect.signal, effect.noise);
            candidate.clippedShare = effect.clipped / static_cast<double>(tensor.histogram.total());
        }
    }
    return tensors;
}

} // namespace binpoint
