#include "widgets/graph/overlay.h"

#include "model/base/units.h"
#include "widgets/look/text.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace binpoint::ui {
namespace {

// Errors and clipping have fixed scales, so that a colour means the same before and after an edit.
constexpr double harmlessDb = 48;
constexpr double ruinousDb = 12;
constexpr double ruinousClippedShare = 0.05;

std::vector<Heat> relativeHeat(const std::vector<std::int64_t>& amounts, std::string (*text)(std::int64_t))
{
    const auto largest = static_cast<double>(std::max<std::int64_t>(std::ranges::max(amounts), 1));
    std::vector<Heat> heat;
    for (const std::int64_t amount : amounts)
        heat.push_back({static_cast<double>(amount) / largest, amount > 0 ? toQt(text(amount)) : QString()});
    return heat;
}

Heat layerHeat(const LayerComparison& layer, Overlay overlay)
{
    if (overlay == Overlay::Error)
        return {std::clamp((harmlessDb - layer.sqnrDb) / (harmlessDb - ruinousDb), 0.0, 1.0), sqnrText(layer.sqnrDb)};
    return {std::min(std::sqrt(layer.clippedShare / ruinousClippedShare), 1.0), toQt(shareText(layer.clippedShare))};
}

std::int64_t sumOver(const std::vector<NodeId>& nodes, auto amountOf)
{
    return std::transform_reduce(nodes.begin(), nodes.end(), std::int64_t{0}, std::plus{}, amountOf);
}

std::int64_t macsOf(const std::vector<NodeId>& nodes, const Graph& graph)
{
    return sumOver(nodes, [&](NodeId id) { return macs(graph, id); });
}

} // namespace

std::vector<Heat> heatOf(const std::vector<std::vector<NodeId>>& groups, const Graph& graph, const Figures& figures,
                         Overlay overlay)
{
    std::vector<std::int64_t> amounts;
    if (overlay == Overlay::Macs) {
        for (const std::vector<NodeId>& nodes : groups)
            amounts.push_back(macsOf(nodes, graph));
        return relativeHeat(amounts, countText);
    }
    if (overlay == Overlay::Ram && figures.footprint) {
        const std::vector<std::int64_t> live = liveBytes(*figures.footprint, graph.size());
        for (const std::vector<NodeId>& nodes : groups)
            amounts.push_back(nodes.empty() ? 0
                                            : live[std::ranges::max(nodes, {}, [&](NodeId id) { return live[id]; })]);
        return relativeHeat(amounts, bytesText);
    }
    if (overlay == Overlay::Time && figures.footprint && figures.footprint->microseconds) {
        for (const std::vector<NodeId>& nodes : groups)
            amounts.push_back(sumOver(
                nodes, [&](NodeId id) { return std::llround(1000 * figures.footprint->layerMicroseconds[id]); }));
        return relativeHeat(amounts,
                            [](std::int64_t nanoseconds) { return timeText(static_cast<double>(nanoseconds) / 1000); });
    }
    std::vector<Heat> heat;
    if ((overlay == Overlay::Error || overlay == Overlay::Clipping) && figures.comparison)
        for (const std::vector<NodeId>& nodes : groups)
            heat.push_back(nodes.empty() ? Heat() : layerHeat(worstOf(*figures.comparison, nodes), overlay));
    return heat;
}

QString totalsText(const std::vector<NodeId>& nodes, const Graph& graph, const Figures& figures)
{
    QStringList parts;
    if (figures.comparison && !nodes.empty())
        parts << sqnrText(worstOf(*figures.comparison, nodes).sqnrDb);
    if (const std::int64_t count = macsOf(nodes, graph))
        parts << toQt(countText(count) + " MACs");
    if (const std::int64_t bytes =
            figures.footprint ? sumOver(nodes, [&](NodeId id) { return figures.footprint->constantBytes[id]; }) : 0)
        parts << toQt(bytesText(bytes));
    return parts.join(" · ");
}

} // namespace binpoint::ui
