#pragma once

#include "widgets/graph/outline.h"
#include "widgets/graph/overlay.h"
#include "widgets/parts/legend.h"

#include <QColor>
#include <QPainterPath>

class QPainter;

namespace binpoint::ui {

/// What is selected in a scene.
struct Marks {
    std::vector<int> boxes;
    std::optional<int> block; ///< an open one
};

/// A folded and laid-out diagram, dressed for one revision and overlay.
class Scene {
public:
    explicit Scene(Diagram diagram = {});

    const Diagram& diagram() const { return m_diagram; }
    QRectF bounds() const;
    std::optional<int> boxAt(QPointF point) const;
    /// The block whose box or whose frame's title is there.
    std::optional<int> blockAt(QPointF point) const;
    /// Its box, or its frame's title. Empty if it is inside a folded block.
    QRectF placeOfBlock(int block) const;
    /// The mark there that folds or unfolds it.
    QRectF hingeOf(int block) const;
    /// The box that an arrow key leads to: along an arrow for up and down, else in the same row.
    std::optional<int> neighbour(int box, QPoint direction) const;
    QString toolTip(int box) const;
    const LegendEntries& legend() const { return m_legend; }

    /// The outline is the one that the diagram was folded from.
    void dress(const Outline& outline, const Revision& revision, const Figures& figures, Overlay overlay, bool stale);
    /// Fades the boxes that hold none of these of the outline's, which are in rising order; with nothing, none.
    void fadeAllBut(const std::optional<std::vector<int>>& hits);

    /// Paints what lies in the region. Text is left out at scales where nobody could read it.
    void paint(QPainter& painter, const QRectF& region, double scale, const Marks& marks = {}) const;
    /// Just the boxes' colours, squeezed into the rectangle.
    void paintOutline(QPainter& painter, const QRectF& into) const;

    /// How a box stands to the selection.
    enum class Role { None, Source, User, Selected };
    std::vector<Role> rolesOf(const std::vector<int>& selected) const;

private:
    struct Dress {
        QColor color;
        double fill = 0; ///< how strongly the colour tints the box
        QString figure;  ///< the overlay's
        QString totals;  ///< of a block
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

    // In scene_painting.cpp.
    void paintFrames(QPainter& painter, const QRectF& region, bool detailed, std::optional<int> marked) const;
    void paintRoutes(QPainter& painter, const QRectF& region, bool detailed, const std::vector<Role>& roles) const;
    void paintBox(QPainter& painter, int box, Role role) const;
    void paintText(QPainter& painter, int box) const;

    Diagram m_diagram;
    std::vector<Route> m_routes;
    std::vector<Dress> m_dress;
    LegendEntries m_legend;
    bool m_stale = false;
};

} // namespace binpoint::ui
