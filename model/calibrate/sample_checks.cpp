#include "model/calibrate/sample_checks.h"

#include "model/analysis/fidelity.h"
#include "model/calibrate/measure.h"
#include "model/data/subsets.h"
#include "model/quant/lower.h"
#include "model/quant/plan.h"

#include <utility>

namespace binpoint {
namespace {

constexpr int fewestDistinct = 4;
constexpr const char* moreSamples = "calibrate on more samples, as varied as those that the model will see";

/// Counts no further than fewestDistinct.
int distinctSamples(const Dataset& samples)
{
    std::vector<int> distinct;
    for (int sample = 0; sample < samples.count && std::ssize(distinct) < fewestDistinct; ++sample) {
        const auto equalsIt = [&](int other) {
            return std::ranges::all_of(identityOrder(static_cast<int>(samples.inputs.size())), [&](int input) {
                return std::ranges::equal(samples.sample(input, sample), samples.sample(input, other));
            });
        };
        if (std::ranges::none_of(distinct, equalsIt))
            distinct.push_back(sample);
    }
    return static_cast<int>(distinct.size());
}

/// Looks at every `stride`-th value from `first` on for one value that lies far outside all the others and is missing
/// from most samples. Gives its place.
std::optional<std::size_t> strayValue(const std::vector<float>& values, std::size_t first, std::size_t stride,
                                      std::size_t sampleSize, double farther)
{
    constexpr double fewValues = 16;
    std::size_t peak = first;
    for (std::size_t i = first; i < values.size(); i += stride)
        peak = std::abs(values[i]) > std::abs(values[peak]) ? i : peak;
    double least = unbounded;
    double most = -unbounded;
    double others = 0;
    double changes = 0;
    std::size_t samplesWithIt = 0;
    for (std::size_t i = first, lastSample = values.size(); i < values.size(); i += stride) {
        if (values[i] == values[peak]) {
            samplesWithIt += std::exchange(lastSample, i / sampleSize) == i / sampleSize ? 0 : 1;
            continue;
        }
        least = std::min<double>(least, values[i]);
        most = std::max<double>(most, values[i]);
        changes += i > first && values[i] != values[i - stride] ? 1 : 0;
        ++others;
    }
    // Sparse values, such as a picture's corner, have gaps by nature.
    const bool othersVary = others >= fewValues && 2 * changes >= others;
    const double distance = std::max(least - values[peak], values[peak] - most);
    if (othersVary && 2 * samplesWithIt < values.size() / sampleSize && distance > farther * (most - least))
        return peak;
    return std::nullopt;
}

std::optional<Problem> strayValueIn(const std::vector<float>& values, const Graph& graph, int input)
{
    constexpr double fartherThanAll = 8;
    constexpr double fartherThanColumn = 50;
    constexpr int mostColumns = 256;
    const Port& port = graph.inputs[input];
    const Node& node = graph[port.node];
    const int columns = node.shape.empty() ? 1 : node.shape.back();
    std::optional<std::size_t> place = strayValue(values, 0, 1, node.size(), fartherThanAll);
    for (int column = 0; !place && columns <= mostColumns && column < columns; ++column)
        place = strayValue(values, column, columns, node.size(), fartherThanColumn);
    if (!place)
        return std::nullopt;
    const std::size_t element = *place % node.size();
    double value = values[*place];
    if (port.normalisation)
        value = port.normalisation->undone(value, element);
    return warningAt(node.name,
                     fmt::format("calibration sample {} (counted from 0) holds {:.6g} in element {}, far from all "
                                 "other values, and that sets the range; if it marks a missing reading, remove "
                                 "or mend such samples",
                                 *place / node.size(), value, element));
}

/// Plans with the ranges of most samples, and tries the rest.
std::optional<Problem> unsettledRanges(const Dataset& samples, Calibration calibration, const Settings& settings)
{
    constexpr double clearLossDb = 6;
    const std::shared_ptr<const Graph> graph = calibration.graph;
    Split parts = split(samples, fewestDistinct, *graph);
    const OutputParts outputs = outputParts(calibration);
    Comparator comparator(graph, std::make_shared<const Dataset>(std::move(parts.rest)), 0);
    const auto compared = [&] {
        return comparator.compare(lower(calibration, makePlan(calibration, {settings}), settings));
    };
    const double seenDb = fidelityOf(compared(), outputs).least();
    calibration.tensors = measureTensors(graph, parts.most, {});
    const Comparison unseen = compared();
    const double unseenDb = fidelityOf(unseen, outputs).least();
    if (unseenDb >= std::min(badSqnrDb, seenDb - clearLossDb))
        return std::nullopt;
    const auto worst = std::ranges::max_element(unseen.layers, {}, &LayerComparison::clippedShare);
    return warningAt(
        (*graph)[static_cast<NodeId>(worst - unseen.layers.begin())].name,
        fmt::format("{} samples are too few to show its range: with the ranges of three quarters of them, the "
                    "rest get {:.1f} dB; {}",
                    samples.count, unseenDb, moreSamples));
}

} // namespace

Problems doubtsAbout(const Dataset& samples, const Calibration& calibration, const Settings& settings)
{
    constexpr int settledFrom = 64;
    const Graph& graph = *calibration.graph;
    if (const int distinct = distinctSamples(samples); distinct < fewestDistinct) {
        const std::string what = samples.count == 1 ? "there is only one calibration sample"
                                 : distinct == 1
                                     ? fmt::format("all {} calibration samples are the same", samples.count)
                                     : fmt::format("there are only {} different calibration samples", distinct);
        return {warningAt(graph[graph.inputs[0].node].name,
                          fmt::format("{}, which says too little of any range; {}", what, moreSamples))};
    }
    Problems doubts;
    for (int input = 0; input < std::ssize(graph.inputs); ++input) {
        const NodeId id = graph.inputs[input].node;
        const Histogram& seen = calibration.tensors[id].histogram;
        if (graph[id].isIndex)
            continue;
        if (seen.min == 0 && seen.max == 0)
            doubts.push_back(warningAt(graph[id].name,
                                       "the input is 0 in every calibration sample, so its format rests on "
                                       "nothing; give it the values that it will have in use"));
        else if (std::optional<Problem> stray = strayValueIn(samples.inputs[input], graph, input))
            doubts.push_back(std::move(*stray));
    }
    if (!doubts.empty() || samples.count >= settledFrom)
        return doubts;
    try {
        if (std::optional<Problem> unsettled = unsettledRanges(samples, calibration, settings))
            doubts.push_back(std::move(*unsettled));
    } catch (const Error& error) {
        doubts.push_back(warningAt("", fmt::format("on three quarters of the samples, {}", error.what())));
    }
    return doubts;
}

} // namespace binpoint
