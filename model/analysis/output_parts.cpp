#include "model/analysis/output_parts.h"

#include "model/graph/outputs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace binpoint {
namespace {

/// Channels of one layer that have about one scale.
struct Quantity {
    NodeId source = 0;
    double scale = 0;
};

/// Finds the quantity behind each element of an output.
class QuantityTracer {
public:
    QuantityTracer(const Graph& graph, const std::vector<TensorStatistics>& tensors)
        : m_graph(graph), m_tensors(tensors)
    {
    }

    std::vector<Quantity> quantities;

    /// By element, its place in `quantities`.
    const std::vector<int>& trace(NodeId id, int depth = 0)
    {
        constexpr int deepest = 32;
        if (const auto known = m_traced.find(id); known != m_traced.end())
            return known->second;
        const Node& node = m_graph[id];
        const auto* unary = node.as<op::Unary>();
        const bool copies = unary && unary->curve == Curve{};
        const std::optional<StridedView> view = copies ? plainView(node.shape) : stridedView(m_graph, id);
        std::vector<int> found;
        if (depth == deepest || (!view && !node.is<op::Concat>())) {
            const std::vector<int> byChannel = addQuantitiesOf(id);
            for (int element = 0; element < node.size(); ++element)
                found.push_back(byChannel[element % byChannel.size()]);
        } else if (view) {
            const std::vector<int>& operand = trace(node.inputs[0], depth + 1);
            for (const int element : view->elements())
                found.push_back(operand[element]);
        } else {
            const int slices = splitAt(node.shape, {node.as<op::Concat>()->axis}).outer;
            for (int slice = 0; slice < slices; ++slice)
                for (const NodeId input : node.inputs) {
                    const std::span<const int> operand = trace(input, depth + 1);
                    const std::size_t length = operand.size() / slices;
                    std::ranges::copy(operand.subspan(slice * length, length), std::back_inserter(found));
                }
        }
        return m_traced[id] = std::move(found);
    }

private:
    std::vector<int> addQuantitiesOf(NodeId id)
    {
        constexpr double otherScale = 16;
        constexpr int fewChannels = 32; // among more, some are always quiet, and only a gap tells another quantity
        constexpr int fewRectified = 8;
        constexpr double gap = 8;
        constexpr double dust = 1e-7;
        const Node& node = m_graph[id];
        const TensorStatistics& tensor = m_tensors[id];
        const int channels = static_cast<int>(tensor.channelMax.size());
        const auto scaleOf = [&](int channel) {
            return std::max(-tensor.channelMin[channel], tensor.channelMax[channel]);
        };
        std::vector<int> order = identityOrder(channels);
        std::ranges::stable_sort(order, std::greater{}, scaleOf);

        const bool isOne = givesProbabilities(node) || (node.clamp.active() && channels > fewRectified);
        const int first = static_cast<int>(quantities.size());
        const double largest = scaleOf(order[0]);
        quantities.push_back({id, givesProbabilities(node) ? 1 : largest});
        std::vector<int> byChannel(channels, first);
        for (int rank = 1; rank < channels && !isOne && scaleOf(order[rank]) > dust * largest; ++rank) {
            const double scale = scaleOf(order[rank]);
            if (scale * otherScale < quantities.back().scale &&
                (channels <= fewChannels || scale * gap < scaleOf(order[rank - 1])))
                quantities.push_back({id, scale});
            byChannel[order[rank]] = static_cast<int>(quantities.size()) - 1;
        }
        return byChannel;
    }

    const Graph& m_graph;
    const std::vector<TensorStatistics>& m_tensors;
    std::map<NodeId, std::vector<int>> m_traced;
};

/// "[:, 4:7]", as NumPy would pick the part from one sample; nothing if no one axis tells it.
std::optional<std::string> selectionText(const Shape& shape, const std::vector<int>& partOf, int part)
{
    constexpr std::size_t mostRuns = 4;
    for (int axis = static_cast<int>(shape.size()) - 1; axis >= 0; --axis) {
        const AxisSplit along = splitAt(shape, {axis});
        const auto has = [&](int place) { return place < along.length && partOf[place * along.inner] == part; };
        bool tells = true;
        for (int element = 0; tells && element < std::ssize(partOf); ++element)
            tells = (partOf[element] == part) == has(element / along.inner % along.length);
        std::vector<std::string> runs;
        for (int place = 0, start = 0; tells && place < along.length; ++place) {
            start = has(place) ? start : place + 1;
            if (has(place) && !has(place + 1))
                runs.push_back(start == place ? std::to_string(place) : fmt::format("{}:{}", start, place + 1));
        }
        if (!tells || runs.size() > mostRuns)
            continue;
        std::vector<std::string> words(axis, ":");
        words.push_back(fmt::to_string(fmt::join(runs, " and ")));
        return fmt::format("[{}]", fmt::join(words, ", "));
    }
    return std::nullopt;
}

void addPartsOf(OutputParts& result, const Graph& graph, const std::vector<TensorStatistics>& tensors, int output)
{
    constexpr double otherScale = 4;
    const Port& port = graph.outputs[output];
    result.outputNames.push_back(port.name);
    if (graph[port.node].isIndex) {
        result.partOf.emplace_back(graph[port.node].size(), static_cast<int>(result.parts.size()));
        return result.parts.push_back({output, port.name, false, true});
    }
    QuantityTracer tracer(graph, tensors);
    std::vector<int> partOf = tracer.trace(port.node);
    const std::vector<Quantity>& quantities = tracer.quantities;
    std::vector<int> order = identityOrder(static_cast<int>(quantities.size()));
    std::vector<bool> isShown(quantities.size());
    for (const int quantity : partOf)
        isShown[quantity] = true;
    std::erase_if(order, [&](int quantity) { return !isShown[quantity]; });
    const auto isProbability = [&](int quantity) { return givesProbabilities(graph[quantities[quantity].source]); };
    std::ranges::stable_sort(
        order, {}, [&](int quantity) { return std::pair(isProbability(quantity), -quantities[quantity].scale); });

    const int first = static_cast<int>(result.parts.size());
    std::vector<int> leaders;
    std::vector<int> partOfQuantity(quantities.size());
    for (const int quantity : order) {
        const double scale = quantities[quantity].scale;
        if (leaders.empty() || isProbability(quantity) != isProbability(leaders.back()) ||
            (scale > 0 && scale * otherScale < quantities[leaders.back()].scale))
            leaders.push_back(quantity);
        partOfQuantity[quantity] = first + static_cast<int>(leaders.size()) - 1;
    }
    for (int& entry : partOf)
        entry = partOfQuantity[entry];
    for (const int leader : leaders) {
        const std::string where =
            leaders.size() == 1 ? ""
                                : selectionText(withoutBatch(graph[port.node].shape), partOf, partOfQuantity[leader])
                                      .value_or(fmt::format("[values up to {:.3g}]", quantities[leader].scale));
        result.parts.push_back({output, port.name + where, isProbability(leader)});
    }
    result.partOf.push_back(std::move(partOf));
}

} // namespace

OutputParts outputParts(const Graph& graph, const std::vector<TensorStatistics>& tensors)
{
    OutputParts result;
    for (int output = 0; output < std::ssize(graph.outputs); ++output)
        addPartsOf(result, graph, tensors, output);
    return result;
}

} // namespace binpoint
