#pragma once

#include "codegen/c/footprint.h"
#include "widgets/parts/plot.h"

namespace binpoint::ui {

/// The arena's buffers, by address and execution step.
class ArenaPlot : public Plot {
    Q_OBJECT
public:
    ArenaPlot();

    void setContent(std::shared_ptr<const Graph> graph, const Footprint& footprint, std::optional<std::int64_t> budget);
    void setSelected(std::optional<NodeId> node);
    /// On the viewport.
    QRectF placeOf(const ArenaBuffer& buffer) const;

signals:
    void nodeChosen(binpoint::NodeId node);

protected:
    void paintOver(QPainter& painter) override;
    QString toolTipAt(QPointF position) const override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    const ArenaBuffer* bufferAt(QPointF position) const;

    std::shared_ptr<const Graph> m_graph;
    Footprint m_footprint;
    std::optional<std::int64_t> m_budget;
    double m_unit = 1; ///< bytes in one unit of the address axis
    std::optional<NodeId> m_selected;
};

} // namespace binpoint::ui
