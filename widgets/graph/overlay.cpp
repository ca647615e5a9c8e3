#include "widgets/graph/overlay.h"

#include "model/base/units.h"
#include "widgets/look/text.h"

#include <algorithm>
#include <cmath>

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

} // namespace

std::vector<Heat> heatOf(const Graph& graph, const Figures& figures, Overlay overlay)
{
    if (overlay == Overlay::Macs) {
        std::vector<std::int64_t> counts;
        for (NodeId id = 0; id < graph.size(); ++id)
            counts.push_back(macs(graph, id));
        return relativeHeat(counts, countText);
    }
    if (overlay == Overlay::Ram && figures.footprint)
        return relativeHeat(liveBytes(*figures.footprint, graph.size()), bytesText);

    std::vector<Heat> heat;
    if ((overlay == Overlay::Error || overlay == Overlay::Clipping) && figures.comparison)
        for (const LayerComparison& layer : figures.comparison->layers)
            heat.push_back(layerHeat(layer, overlay));
    return heat;
}

} // namespace binpoint::ui
