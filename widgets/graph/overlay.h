#pragma once

#include "widgets/state/revision.h"

#include <QString>

namespace binpoint::ui {

/// What the graph's boxes are coloured by.
enum class Overlay { Kind, Error, Clipping, Macs, Ram };

/// One node's figure under an overlay.
struct Heat {
    double level = 0; ///< from 0 to 1
    QString text;
};

/// By node. Empty for Overlay::Kind, and while the figures that the overlay needs are missing.
std::vector<Heat> heatOf(const Graph& graph, const Figures& figures, Overlay overlay);

} // namespace binpoint::ui
