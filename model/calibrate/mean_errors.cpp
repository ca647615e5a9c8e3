#include "model/calibrate/mean_errors.h"

#include "model/calibrate/measure.h"

#include <algorithm>

namespace binpoint {
namespace {

void addErrors(std::span<double> sums, QFormat format, std::span<const float> values)
{
    // Adding and removing this rounds to a whole number, in a loop that vectorises.
    constexpr float rounder = 0x1.8p23F;
    const auto scale = static_cast<float>(1 / format.step());
    const auto lowest = static_cast<float>(format.lowest());
    const auto highest = static_cast<float>(format.highest());
    std::vector<float> errors(sums.size());
    for (std::size_t start = 0; start < values.size(); start += sums.size())
        for (std::size_t channel = 0; channel < sums.size(); ++channel) {
            const float scaled = values[start + channel] * scale;
            errors[channel] += std::min(std::max(scaled, lowest), highest) + rounder - rounder - scaled;
        }
    for (std::size_t channel = 0; channel < sums.size(); ++channel)
        sums[channel] += errors[channel] / scale;
}

} // namespace

std::vector<std::vector<float>> measureMeanErrors(const Calibration& calibration, const Dataset& samples,
                                                  const Progress& progress)
{
    std::vector<std::vector<std::vector<double>>> sums;
    for (const TensorStatistics& tensor : calibration.tensors)
        sums.emplace_back(shardCount, std::vector<double>(tensor.candidates.size() * tensor.channelMin.size()));
    std::vector visited(sums.size(), std::vector<double>(shardCount));
    visitTensors(calibration.graph, samples, progress,
                 [&](const Visit& visit, NodeId id, std::span<const float> values) {
                     const TensorStatistics& tensor = calibration.tensors[id];
                     const std::size_t channels = tensor.channelMin.size();
                     for (std::size_t i = 0; i < tensor.candidates.size(); ++i)
                         addErrors(std::span(sums[id][visit.shard]).subspan(i * channels, channels),
                                   tensor.candidates[i].format, values);
                     visited[id][visit.shard] += static_cast<double>(values.size()) / static_cast<double>(channels);
                 });

    // The mean of a few rounding errors is chance, and says nothing about other samples.
    constexpr double fewValues = 1000;
    std::vector<std::vector<float>> means(sums.size());
    for (std::size_t id = 0; id < sums.size(); ++id) {
        std::vector<double> total(sums[id][0].size());
        double count = fewValues;
        for (int shard = 0; shard < shardCount; ++shard) {
            std::ranges::transform(total, sums[id][shard], total.begin(), std::plus{});
            count += visited[id][shard];
        }
        for (const double sum : total)
            means[id].push_back(static_cast<float>(sum / count));
    }
    return means;
}

} // namespace binpoint
