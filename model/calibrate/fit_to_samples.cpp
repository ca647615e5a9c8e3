#include "model/calibrate/fit_to_samples.h"

#include "model/calibrate/measure.h"
#include "model/calibrate/possible_ranges.h"
#include "model/data/subsets.h"
#include "model/passes/drop_dead_channels.h"
#include "model/passes/masks.h"
#include "model/sim/run.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

using passes::Extent;

/// The constants, and the inputs through which the caller gives a mask to be added.
std::vector<bool> maskSources(const Graph& graph, const Dataset& samples)
{
    std::vector<bool> sources = passes::maskConstants(graph);
    for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
        const auto [least, most] = std::ranges::minmax(samples.inputs[i]);
        sources[graph.inputs[i].node] = least <= -passes::mildestMask && most <= 0;
    }
    return sources;
}

std::vector<Extent> measureExtents(const std::shared_ptr<const Graph>& graph, const Dataset& samples,
                                   const Progress& progress)
{
    const auto widen = [](Extent& extent, const Extent& other) {
        extent = {std::max(extent.largest, other.largest), std::max(extent.largestUnmasked, other.largestUnmasked),
                  extent.isWhole && other.isWhole};
    };
    std::vector<Extent> extents(graph->size());
    std::vector byWorker(workersFor(*graph), extents);
    visitTensors(graph, samples, progress, [&](const Visit& visit, NodeId id, std::span<const float> values) {
        Extent extent = byWorker[visit.worker][id];
        for (const float value : values) {
            const float size = std::abs(value);
            widen(extent, {size, size < passes::mildestMask ? size : 0, extent.isWhole && size == std::floor(size)});
        }
        byWorker[visit.worker][id] = extent;
    });
    for (const std::vector<Extent>& seen : byWorker)
        for (NodeId id = 0; id < graph->size(); ++id)
            widen(extents[id], seen[id]);
    return extents;
}

/// Each element is judged by its own largest value, since an output may join quantities of different scale. A NaN, as
/// from a row that minus infinity hides wholly, calls for nothing.
bool staysTheSame(const Array& expected, const Array& actual, int samples)
{
    constexpr float ofElement = 1e-3F;
    constexpr float ofOutput = 1e-6F;
    std::vector<float> sizes(expected.values.size() / samples);
    for (std::size_t i = 0; i < expected.values.size(); ++i)
        sizes[i % sizes.size()] = std::max(sizes[i % sizes.size()], std::abs(expected.values[i]));
    const float largest = std::ranges::max(sizes);
    for (std::size_t i = 0; i < expected.values.size(); ++i) {
        const float error = std::abs(actual.values[i] - expected.values[i]);
        const bool isClose = error <= ofElement * sizes[i % sizes.size()] + ofOutput * largest;
        if (!isClose && !std::isnan(expected.values[i]))
            return false;
    }
    return std::isfinite(largest);
}

} // namespace

std::shared_ptr<const Graph> fittedToSamples(std::shared_ptr<const Graph> graph, const Dataset& samples,
                                             const Progress& progress)
{
    constexpr int mostChecked = 1024;
    const std::vector<bool> sources = maskSources(*graph, samples);
    const bool hasMasks = std::ranges::count(passes::maskPaths(*graph, sources), true) > 0;
    const bool hasWithered = passes::hasWitheredChannels(*graph);
    if (!hasMasks && !hasWithered)
        return graph;

    constexpr double runs = 5;
    int done = 0;
    const auto nextPart = [&] {
        ++done;
        return progress.part((done - 1) / runs, done / runs);
    };
    const std::vector<Extent> extents = measureExtents(graph, samples, nextPart());
    const Dataset checked = thinned(samples, mostChecked, *graph);
    const std::vector<Array> expected = run({graph}, checked, nextPart());
    const auto attempt = [&](const std::function<void(Graph&)>& rewrite) {
        const auto changed = std::make_shared<Graph>(*graph);
        rewrite(*changed);
        const bool holds = std::ranges::equal(expected, run({changed}, checked, nextPart()),
                                              [&](auto& a, auto& b) { return staysTheSame(a, b, checked.count); });
        if (holds)
            graph = changed;
        return holds;
    };
    // A mask as mild as -1e4 does not level the scores of a row that it hides wholly.
    if (hasMasks && !attempt([&](Graph& changed) { passes::limitMasks(changed, sources, extents, true); }))
        attempt([&](Graph& changed) { passes::limitMasks(changed, sources, extents, false); });
    if (hasWithered)
        attempt([&](Graph& changed) { passes::dropDeadChannels(changed, extents); });
    return graph;
}

std::shared_ptr<const Graph> withLimitedGates(std::shared_ptr<const Graph> graph, const Dataset& samples,
                                              const Progress& progress)
{
    constexpr double worthwhileExcess = 4;
    const auto isGateSum = [](const Node& node) {
        return node.inner && node.is<op::Conv, op::Dense, op::Binary>() && !node.clamp.active();
    };
    if (std::ranges::none_of(graph->nodes, isGateSum))
        return graph;
    const std::vector<Extent> extents = measureExtents(graph, samples, progress);
    const std::vector<PossibleRange> needed = possibleRanges(*graph);
    const auto limited = std::make_shared<Graph>(*graph);
    for (NodeId id = 0; id < graph->size(); ++id)
        if (const auto [low, high] = needed[id].values; isGateSum((*graph)[id]) && low < 0 && high > 0 &&
                                                        extents[id].largest > worthwhileExcess * std::max(-low, high))
            (*limited)[id].clamp = {static_cast<float>(low), {static_cast<float>(high)}};
    return limited;
}

} // namespace binpoint
