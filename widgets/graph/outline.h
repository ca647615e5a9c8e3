#pragma once

#include "model/layout/blocks.h"
#include "widgets/state/revision.h"

#include <QString>

namespace binpoint::ui {

/// Every layer of the graph, with its blocks, whichever of them are folded.
struct Outline {
    Diagram whole;
    Blocks blocks;

    /// The deployed nodes that began as these boxes; or if all were fused into others, the last one's.
    std::vector<NodeId> nodesOf(const std::vector<int>& boxes) const;
    /// Of the saved layers that were fused into one node, only the last has that node's tensor.
    std::optional<QFormat> formatOf(int box, const Revision& revision) const;
    /// The boxes that have each word of the text in a name, their operation, their shape or a format.
    std::vector<int> search(const QString& text, const Revision& revision) const;
};

} // namespace binpoint::ui
