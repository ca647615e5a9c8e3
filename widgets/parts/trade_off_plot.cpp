#include "widgets/parts/trade_off_plot.h"

#include "widgets/look/theme.h"

#include <QMouseEvent>

namespace binpoint::ui {

TradeOffPlot::TradeOffPlot(const QString& name, const QString& explanation, QString placeholder)
    : Plot(name, explanation), m_placeholder(std::move(placeholder))
{
}

void TradeOffPlot::setPoints(const QList<QPointF>& points, const QString& sizeTitle, const QString& qualityTitle,
                             std::optional<int> current)
{
    m_points = points;
    m_current = current;
    const QRectF extent = points.empty() ? QRectF(10, 10, 80, 80) : QPolygonF(points).boundingRect();
    reset(Axis::around(extent.left(), extent.right(), sizeTitle),
          Axis::around(extent.top(), extent.bottom(), qualityTitle));
    addLine(points, translucent(Colors::current().accent, 0.5));
}

void TradeOffPlot::paintOver(QPainter& painter)
{
    const Colors colors = Colors::current();
    if (m_points.empty())
        painter.drawText(area(), Qt::AlignCenter, m_placeholder);
    painter.setPen(QPen(colors.accent, 1.5));
    painter.setBrush(colors.surface);
    for (int point = 0; point < m_points.size(); ++point)
        painter.drawEllipse(placeOf(point), 4, 4);
    painter.setBrush(colors.accent);
    if (m_current)
        painter.drawEllipse(placeOf(*m_current), 6, 6);
}

std::optional<int> TradeOffPlot::pointAt(QPointF position) const
{
    double reach = 14;
    std::optional<int> nearest;
    for (int point = 0; point < m_points.size(); ++point)
        if (const double distance = QLineF(placeOf(point), position).length(); distance < reach) {
            reach = distance;
            nearest = point;
        }
    return nearest;
}

void TradeOffPlot::mousePressEvent(QMouseEvent* event)
{
    if (const std::optional<int> point = pointAt(event->position()))
        emit pointChosen(*point);
}

void TradeOffPlot::mouseMoveEvent(QMouseEvent* event)
{
    viewport()->setCursor(pointAt(event->position()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

} // namespace binpoint::ui
