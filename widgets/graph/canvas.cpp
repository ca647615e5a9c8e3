#include "widgets/graph/canvas.h"

#include "widgets/look/text.h"
#include "widgets/look/theme.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace binpoint::ui {
namespace {

constexpr double largestScale = 3;
constexpr double smallestOpeningScale = 0.85;

constexpr double wheelNotch = 120;

/// Centres what fits, and keeps the rest from being pushed out of sight.
double limited(double corner, double visible, double start, double length)
{
    return visible >= length ? start - (visible - length) / 2 : std::clamp(corner, start, start + length - visible);
}

} // namespace

Canvas::Canvas()
{
    setAccessibleName(tr("Graph canvas"));
    setAccessibleDescription(tr("Arrow keys move between layers, and Enter folds or unfolds a block. Plus and minus "
                                "zoom, and 0 fits the graph."));
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
}

void Canvas::setScene(Scene scene)
{
    m_scene = std::move(scene);
    m_marks = {};
    m_outline = {};
    m_untouched = true;
    showTop();
}

void Canvas::refold(Scene scene, int block)
{
    const auto top = [block](const Scene& of) {
        return QPointF(of.placeOfBlock(block).center().x(), of.placeOfBlock(block).top());
    };
    const QPointF shift = scene.placeOfBlock(block).isEmpty() ? QPointF() : top(scene) - top(m_scene);
    m_scene = std::move(scene);
    m_marks = {};
    m_outline = {};
    m_untouched = false;
    moveTo(m_corner + shift);
}

void Canvas::showTop()
{
    const double wanted = std::max(fittingScale(), width() / m_scene.bounds().width());
    m_scale = std::clamp(wanted, smallestOpeningScale, 1.0);
    const auto& boxes = m_scene.diagram().boxes;
    const double centre = boxes.empty() ? 0 : boxes.front().rect.center().x();
    moveTo({centre - width() / m_scale / 2, m_scene.bounds().top()});
}

void Canvas::editScene(const std::function<void(Scene&)>& edit)
{
    edit(m_scene);
    m_outline = {};
    update();
}

void Canvas::setMarks(Marks marks, bool reveal)
{
    m_marks = std::move(marks);
    if (reveal && !selected().empty() && !QRectF(rect()).contains(placeOf(selected().front()))) {
        centreOn(m_scene.diagram().boxes[selected().front()].rect.center());
        m_untouched = false;
    }
    update();
}

double Canvas::fittingScale() const
{
    return std::min({width() / m_scene.bounds().width(), height() / m_scene.bounds().height(), 1.0});
}

void Canvas::fit()
{
    zoomBy(fittingScale() / m_scale);
}

std::optional<int> Canvas::blockAtSelection() const
{
    if (selected().empty())
        return m_marks.block;
    const Diagram::Box& box = m_scene.diagram().boxes[selected().front()];
    return box.block || box.frame < 0 ? box.block : m_scene.diagram().frames[box.frame].block;
}

QRectF Canvas::minimap() const
{
    if (m_scale <= fittingScale() * 1.001)
        return {};
    QSizeF size = m_scene.bounds().size().scaled(84, height() * 0.3, Qt::KeepAspectRatio);
    size = size.expandedTo({34, 34});
    return QRectF(QPointF(width() - size.width() - 10, height() - size.height() - 10), size).toRect();
}

void Canvas::moveTo(QPointF corner)
{
    const QRectF whole = m_scene.bounds();
    m_corner = {limited(corner.x(), visibleRegion().width(), whole.left(), whole.width()),
                limited(corner.y(), visibleRegion().height(), whole.top(), whole.height())};
    m_corner = QPointF((m_corner * m_scale).toPoint()) / m_scale; // whole pixels keep the text sharp
    update();
}

void Canvas::zoomAt(QPointF position, double factor)
{
    const QPointF anchor = toScene(position);
    m_scale = std::clamp(m_scale * factor, fittingScale(), largestScale);
    m_untouched = false;
    moveTo(anchor - position / m_scale);
}

void Canvas::followMinimap(QPointF position)
{
    const QRectF whole = m_scene.bounds();
    const QRectF map = minimap();
    if (!map.isEmpty())
        centreOn(whole.topLeft() + QPointF((position.x() - map.left()) / map.width() * whole.width(),
                                           (position.y() - map.top()) / map.height() * whole.height()));
}

bool Canvas::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const std::optional<int> box = m_scene.boxAt(toScene(help->pos()));
    QToolTip::showText(help->globalPos(), box ? plainToolTip(m_scene.toolTip(*box)) : QString(), this);
    return true;
}

void Canvas::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.fillRect(rect(), Colors::current().window);
    painter.save();
    painter.scale(m_scale, m_scale);
    painter.translate(-m_corner);
    m_scene.paint(painter, visibleRegion(), m_scale, m_marks);
    painter.restore();
    if (!minimap().isEmpty())
        paintMinimap(painter);
}

void Canvas::paintMinimap(QPainter& painter)
{
    const Colors colors = Colors::current();
    const QRectF map = minimap();
    const QSize pixels = (map.size() * devicePixelRatio()).toSize();
    if (m_outline.size() != pixels) {
        m_outline = QPixmap(pixels);
        m_outline.fill(colors.surface);
        QPainter outline(&m_outline);
        m_scene.paintOutline(outline, m_outline.rect());
    }
    painter.drawPixmap(map, m_outline, m_outline.rect());
    painter.setPen(colors.border);
    painter.drawRect(map);

    const QRectF whole = m_scene.bounds();
    const QRectF seen = visibleRegion().intersected(whole).translated(-whole.topLeft());
    const QTransform toMap = QTransform::fromScale(map.width() / whole.width(), map.height() / whole.height());
    painter.setPen(colors.accent);
    painter.setBrush(translucent(colors.accent, 0.1));
    painter.drawRect(toMap.mapRect(seen).translated(map.topLeft()));
}

void Canvas::resizeEvent(QResizeEvent*)
{
    if (m_untouched)
        showTop();
    else
        moveTo(m_corner);
}

void Canvas::mousePressEvent(QMouseEvent* event)
{
    m_lastPosition = event->position();
    m_untouched = false;
    m_drag = minimap().contains(event->position()) ? Drag::Minimap : Drag::Undecided;
    if (m_drag == Drag::Minimap)
        followMinimap(event->position());
}

void Canvas::mouseMoveEvent(QMouseEvent* event)
{
    const QPointF moved = event->position() - m_lastPosition;
    if (m_drag == Drag::Undecided && moved.manhattanLength() >= QApplication::startDragDistance()) {
        m_drag = Drag::Scene;
        setCursor(Qt::ClosedHandCursor);
    }
    if (m_drag == Drag::Scene) {
        moveTo(m_corner - moved / m_scale);
        m_lastPosition = event->position();
    } else if (m_drag == Drag::Minimap) {
        followMinimap(event->position());
    }
}

void Canvas::mouseReleaseEvent(QMouseEvent* event)
{
    unsetCursor();
    if (std::exchange(m_drag, Drag::None) != Drag::Undecided)
        return;
    const QPointF point = toScene(event->position());
    const std::optional<int> block = m_scene.blockAt(point);
    if (block && m_scene.hingeOf(*block).contains(point))
        emit blockToggled(*block);
    else if (const std::optional<int> box = m_scene.boxAt(point))
        emit boxChosen(*box);
    else if (block)
        emit blockChosen(*block);
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event)
{
    const QPointF point = toScene(event->position());
    if (const std::optional<int> block = m_scene.blockAt(point); block && !m_scene.hingeOf(*block).contains(point))
        emit blockToggled(*block);
}

void Canvas::wheelEvent(QWheelEvent* event)
{
    if (event->modifiers() & Qt::ControlModifier) {
        zoomAt(event->position(), std::pow(zoomStep, event->angleDelta().y() / wheelNotch));
        return;
    }
    const QPointF moved = event->pixelDelta().isNull() ? QPointF(event->angleDelta()) * 0.7 : event->pixelDelta();
    m_untouched = false;
    moveTo(m_corner - (event->modifiers() & Qt::ShiftModifier ? moved.transposed() : moved) / m_scale);
}

void Canvas::keyPressEvent(QKeyEvent* event)
{
    const int count = static_cast<int>(m_scene.diagram().boxes.size());
    const int key = event->key();
    const QPoint direction((key == Qt::Key_Right) - (key == Qt::Key_Left), (key == Qt::Key_Down) - (key == Qt::Key_Up));
    if (count > 0 && !direction.isNull()) {
        const auto isInMarkedFrame = [this](const Diagram::Box& box) {
            return box.frame >= 0 && m_scene.diagram().frames[box.frame].block == m_marks.block;
        };
        const auto& boxes = m_scene.diagram().boxes;
        const int first = static_cast<int>(std::ranges::find_if(boxes, isInMarkedFrame) - boxes.begin()) % count;
        if (const auto box = selected().empty() ? first : m_scene.neighbour(selected().front(), direction))
            emit boxChosen(*box);
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space) {
        if (const std::optional<int> block = blockAtSelection())
            emit blockToggled(*block);
    } else if (count > 0 && (key == Qt::Key_Home || key == Qt::Key_End)) {
        emit boxChosen(key == Qt::Key_Home ? 0 : count - 1);
    } else if (key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
        moveTo(m_corner + QPointF(0, visibleRegion().height() * (key == Qt::Key_PageUp ? -0.9 : 0.9)));
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        zoomBy(key == Qt::Key_Minus ? 1 / zoomStep : zoomStep);
    } else if (key == Qt::Key_0) {
        fit();
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace binpoint::ui
