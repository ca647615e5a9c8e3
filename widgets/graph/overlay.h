#pragma once

#include "widgets/state/revision.h"

#include <QString>

namespace binpoint::ui {

/// What the graph's boxes are coloured by.
enum class Overlay { Kind, Error, Clipping, Macs, Ram, Time };

/// One box's figure under an overlay.
struct Heat {
    double level = 0; ///< from 0 to 1
    QString text;
};

/// For each group of nodes: the worst error or clipping, all MACs or time, or the most RAM. Empty for Overlay::Kind,
/// and while the figures that the overlay needs are missing.
std::vector<Heat> heatOf(const std::vector<std::vector<NodeId>>& groups, const Graph& graph, const Figures& figures,
                         Overlay overlay);

/// The worst SQNR, the MACs and the constants: "31.2 dB · 1.2 M MACs · 4.1 KB"
QString totalsText(const std::vector<NodeId>& nodes, const Graph& graph, const Figures& figures);

} // namespace binpoint::ui
