#pragma once

#include "model/layout/diagram.h"
#include "widgets/graph/overlay.h"
#include "widgets/parts/legend.h"

#include <QColor>
#include <QPainterPath>

class QPainter;

namespace binpoint::ui {

/// A laid-out diagram, dressed for one revision and overlay.
class Scene {
public:
    explicit Scene(Diagram diagram = {});

    const Diagram& diagram() const { return m_diagram; }
    QRectF bounds() const;
    std::optional<int> boxAt(QPointF point) const;
    /// The box that an arrow key leads to: along an arrow for up and down, else in the same row.
    std::optional<int> neighbour(int box, QPoint direction) const;
    QString toolTip(int box) const;
    const LegendEntries& legend() const { return m_legend; }

    void dress(const Revision& revision, const Figures& figures, Overlay overlay, bool stale);
    /// Fades the boxes whose name and operation lack the text, and returns the others.
    std::vector<int> search(const QString& text);

    /// Paints what lies in the region. Text is left out at scales where nobody could read it.
    void paint(QPainter& painter, const QRectF& region, double scale, const std::vector<int>& selected = {}) const;
    /// Just the boxes' colours, squeezed into the rectangle.
    void paintOutline(QPainter& painter, const QRectF& into) const;

private:
    struct Dress {
        QColor color;
        double fill = 0; ///< how strongly the colour tints the box
        QString figure;  ///< the overlay's
        QString format;
        bool pinned = false;
        bool rescaled = false;
        bool faded = false;
    };

    struct Route {
        QPainterPath line;
        QPolygonF head;
        QRectF bounds;
    };

    void colorByKind();
    void paintBox(QPainter& painter, int box, bool selected) const;
    void paintText(QPainter& painter, int box) const;

    Diagram m_diagram;
    std::vector<Route> m_routes;
    std::vector<Dress> m_dress;
    LegendEntries m_legend;
    bool m_stale = false;
};

} // namespace binpoint::ui
