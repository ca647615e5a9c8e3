#include "model/side_file/damage.h"

#include "model/graph/channels.h"
#include "model/graph/graph_check.h"

#include <algorithm>
#include <cmath>

namespace binpoint::side_file {
namespace {

void checkStatistics(const Node& node, const TensorStatistics& tensor)
{
    const Histogram& histogram = tensor.histogram;
    require(histogram.bins.size() == Histogram::binCount && histogram.octaves.size() == Histogram::octaveCount &&
            std::isfinite(histogram.limit) && histogram.limit > 0 && histogram.min <= histogram.max);
    const std::size_t channels = node.shape.empty() ? 1 : node.shape.back();
    require(tensor.channelMin.size() == channels && tensor.channelMax.size() == channels);
    for (const Score& candidate : tensor.candidates)
        require(candidate.format.bits >= 1 && candidate.format.bits <= 32 &&
                std::abs(std::int64_t{candidate.format.fraction}) < 200);
}

void checkRefinement(const Node& node, const TensorStatistics& tensor, const Refinement& refinement)
{
    require(refinement.meanErrors.empty() ||
            refinement.meanErrors.size() == tensor.candidates.size() * tensor.channelMin.size());
    const std::size_t weights = node.weights() ? node.weights()->kernel.values.size() : 0;
    const std::size_t channels = node.weights() ? node.weights()->bias.size() : 1;
    require(refinement.meanInput.empty() || refinement.meanInput.size() == weights / channels * groupCount(node));
    require(refinement.kernel.empty() ? refinement.fractions.empty()
                                      : refinement.kernel.size() == weights && refinement.fractions.size() == channels);
    require(refinement.biasShifts.empty() || refinement.biasShifts.size() == channels);
    require(refinement.bits == 8 || (refinement.bits == 4 && std::ranges::all_of(refinement.kernel, [](int weight) {
                                         return weight >= -8 && weight < 8;
                                     })));
}

void checkKept(const Node& node, const WeightFormat& weights)
{
    const std::size_t channels = node.weights() ? node.weights()->bias.size() : 0;
    require((weights.bits == 8 || weights.bits == 16) && weights.fractions.size() == channels &&
            (weights.scales.empty() || weights.scales.size() == channels));
    require(std::ranges::all_of(weights.fractions, [](int fraction) { return fraction > -200 && fraction < 200; }) &&
            std::ranges::all_of(weights.scales, [](float scale) { return scale >= 1 && scale < 2; }));
}

} // namespace

void require(bool condition)
{
    if (!condition)
        refuse("it is damaged");
}

void requireSound(const Calibration& calibration)
{
    require(calibration.graph && !calibration.graph->inputs.empty() && !calibration.graph->outputs.empty());
    const Graph& graph = *calibration.graph;
    if (const std::optional<std::string> fault = graphFault(graph))
        refuse("it is damaged: {}", *fault);
    require(calibration.tensors.size() == graph.nodes.size());
    for (const auto* refinements : {&calibration.refinements, &calibration.nibbles})
        require(refinements->empty() || refinements->size() == graph.nodes.size());
    require(calibration.kept.empty() || calibration.kept.size() == graph.nodes.size());
    for (NodeId id = 0; id < graph.size(); ++id) {
        if (!calibration.kept.empty())
            checkKept(graph[id], calibration.kept[id].weights);
        checkStatistics(graph[id], calibration.tensors[id]);
        for (const auto* refinements : {&calibration.refinements, &calibration.nibbles})
            if (!refinements->empty())
                checkRefinement(graph[id], calibration.tensors[id], (*refinements)[id]);
    }
    for (const NodeId id : calibration.widePorts)
        require(id >= 0 && id < graph.size());
    for (const auto& [id, ofWeights, bits] : calibration.widenings)
        require(id >= 0 && id < graph.size() && (bits == 16 || (bits == 32 && !ofWeights)));
    for (const Port& port : graph.inputs)
        if (const Graph* own = port.frontEnd.get())
            require(!graphFault(*own) && own->inputs.size() == 1 && own->outputs.size() == 1 &&
                    (*own)[own->outputs[0].node].size() == graph[port.node].size());
    for (const Port& port : graph.inputs)
        if (port.normalisation)
            for (const Array* array : {&port.normalisation->offset, &port.normalisation->gain})
                require(array->shape == graph[port.node].shape && std::ssize(array->values) == graph[port.node].size());
}

} // namespace binpoint::side_file
