#include "model/data/subsets.h"

#include "model/graph/describe.h"

#include <algorithm>

namespace binpoint {

Dataset picked(const Dataset& samples, const std::vector<int>& indices)
{
    Dataset result{static_cast<int>(indices.size()), std::vector<std::vector<float>>(samples.inputs.size())};
    for (const int index : indices) {
        for (int input = 0; input < std::ssize(samples.inputs); ++input)
            std::ranges::copy(samples.sample(input, index), std::back_inserter(result.inputs[input]));
        if (!samples.labels.empty())
            result.labels.push_back(samples.labels[index]);
        const std::size_t targets = samples.targets.size() / samples.count;
        std::ranges::copy(std::span(samples.targets).subspan(index * targets, targets),
                          std::back_inserter(result.targets));
    }
    return result;
}

Dataset thinned(const Dataset& samples, int count, const Graph& graph)
{
    std::vector<int> indices = identityOrder(std::min(count, samples.count));
    if (!graph.isStateful())
        for (int& index : indices)
            index = static_cast<int>(std::int64_t{index} * samples.count / std::ssize(indices));
    return picked(samples, indices);
}

Split split(const Dataset& samples, int every, const Graph& graph)
{
    std::vector<int> most;
    std::vector<int> rest;
    for (int index = 0; index < samples.count; ++index) {
        const auto part = graph.isStateful() ? std::int64_t{index} * every / samples.count : index % every;
        (part == every - 1 ? rest : most).push_back(index);
    }
    return {picked(samples, most), picked(samples, rest)};
}

std::optional<Split> splitForVerdict(const Dataset& samples, const Graph& graph)
{
    constexpr int every = 5;
    constexpr int fewestToJudgeBy = 25;
    // Only the whole run shows what a state does over time.
    return samples.count < every * fewestToJudgeBy || graph.isStateful() ? std::nullopt
                                                                         : std::optional(split(samples, every, graph));
}

double effort(const Graph& graph, NodeId id)
{
    constexpr double perElement = 30;
    constexpr double perNode = 1000;
    if (graph[id].is<op::Constant>())
        return 0;
    return static_cast<double>(macs(graph, id)) + (perNode + perElement * graph[id].size()) * graph.repeats(id);
}

double effort(const Graph& graph)
{
    double total = 0;
    for (NodeId id = 0; id < graph.size(); ++id)
        total += effort(graph, id);
    return total;
}

} // namespace binpoint
