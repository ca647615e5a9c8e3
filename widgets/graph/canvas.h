#pragma once

#include "widgets/graph/scene.h"

#include <QWidget>

namespace binpoint::ui {

/// A window onto a Scene that zooms and pans, with a minimap.
class Canvas : public QWidget {
    Q_OBJECT
public:
    static constexpr double zoomStep = 1.25;

    Canvas();

    const Scene& scene() const { return m_scene; }
    /// Shows its top, at a scale that can be read.
    void setScene(Scene scene);
    /// Keeps the scale, and the block where it is.
    void refold(Scene scene, int block);
    /// For changing its dress.
    void editScene(const std::function<void(Scene&)>& edit);
    /// Arrow keys start from the first of its boxes, which is brought into sight if asked.
    void setMarks(Marks marks, bool reveal);
    const std::vector<int>& selected() const { return m_marks.boxes; }

    double scale() const { return m_scale; }
    void zoomBy(double factor) { zoomAt(QRectF(rect()).center(), factor); }
    void fit();
    /// Where a box is on this widget.
    QRectF placeOf(int box) const { return fromScene(m_scene.diagram().boxes[box].rect); }
    QRectF fromScene(const QRectF& rect) const
    {
        return {(rect.topLeft() - m_corner) * m_scale, rect.size() * m_scale};
    }
    /// Empty while the whole scene is in sight.
    QRectF minimap() const;

    QSize minimumSizeHint() const override { return {200, 160}; }

signals:
    void boxChosen(int box);
    /// By its frame.
    void blockChosen(int block);
    void blockToggled(int block);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    enum class Drag { None, Undecided, Scene, Minimap };

    QPointF toScene(QPointF position) const { return m_corner + position / m_scale; }
    QRectF visibleRegion() const { return {m_corner, QSizeF(size()) / m_scale}; }
    double fittingScale() const;
    /// The selected block, or the one round the selected layer.
    std::optional<int> blockAtSelection() const;
    void showTop();
    void moveTo(QPointF corner);
    void centreOn(QPointF point) { moveTo(point - QRectF(rect()).center() / m_scale); }
    void followMinimap(QPointF position);
    void zoomAt(QPointF position, double factor);
    void paintMinimap(QPainter& painter);

    Scene m_scene;
    Marks m_marks;
    double m_scale = 1;
    QPointF m_corner; ///< the scene's point at the widget's top left
    bool m_untouched = true;
    Drag m_drag = Drag::None;
    QPointF m_lastPosition;
    QPixmap m_outline;
};

} // namespace binpoint::ui
