#include "widgets/parts/chart_plot.h"

#include "widgets/look/theme.h"

#include <QMouseEvent>

namespace binpoint::ui {
namespace {

constexpr int dotRoom = 8;

/// Stamping it is many times quicker than drawing thousands of circles.
QPixmap dotFor(const Series& series, double pixelRatio)
{
    QPixmap dot(QSize(dotRoom, dotRoom) * pixelRatio);
    dot.setDevicePixelRatio(pixelRatio);
    dot.fill(Qt::transparent);
    QPainter painter(&dot);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(
        QPen(translucent(inkColor(series.ink), 0.75), series.lineWidth() + 2.5, Qt::SolidLine, Qt::RoundCap));
    painter.drawPoint(QPointF(dotRoom, dotRoom) / 2);
    return dot;
}

/// The middle of the longest stretch that is near the top.
QPointF summitOf(const Series& series)
{
    const QRectF extent = extentOf({series});
    const double nearTop = extent.bottom() - 0.02 * extent.height();
    QPointF summit;
    qsizetype longest = 0;
    for (qsizetype i = 0, length = 0; i < series.points.size(); ++i) {
        length = series.points[i].y() >= nearTop ? length + 1 : 0;
        if (length > longest) {
            longest = length;
            summit = {series.points[i - length / 2].x(), extent.bottom()};
        }
    }
    return summit;
}

} // namespace

ChartPlot::ChartPlot() : Plot({}, {}) {}

void ChartPlot::setContent(Chart content)
{
    m_content = std::move(content);
    setAccessibleName(m_content.name);
    draw(m_content);
}

void ChartPlot::setMarkedSample(int sample)
{
    m_marked = sample;
    viewport()->update();
}

void ChartPlot::paintOver(QPainter& painter)
{
    constexpr int mostRings = 12;
    QList<QPointF> marked;
    for (const Series& series : m_content.series) {
        if (series.style != Series::Style::Points)
            continue;
        const QPixmap dot = dotFor(series, devicePixelRatio());
        for (qsizetype i = 0; i < series.points.size(); ++i) {
            const QPointF place = positionOf(series.points[i]);
            painter.drawPixmap(place - QPointF(dotRoom, dotRoom) / 2, dot);
            if (series.samples[i] == m_marked && series.ink == Ink::Fixed)
                marked << place;
        }
    }
    painter.setPen(QPen(Colors::current().text, 1.2));
    for (const Series& series : m_content.series)
        if (!series.tag.isEmpty()) {
            const QPointF peak = positionOf(summitOf(series));
            const double width = painter.fontMetrics().horizontalAdvance(series.tag);
            painter.drawText(
                QPointF(std::max(area().left(), std::min(peak.x() - width / 2, area().right() - width)), peak.y() - 4),
                series.tag);
        }
    painter.setBrush(Qt::NoBrush);
    for (const QPointF& place : marked.size() <= mostRings ? marked : QList<QPointF>())
        painter.drawEllipse(place, 5, 5);
}

std::optional<std::pair<QPointF, int>> ChartPlot::pointAt(QPointF position) const
{
    double reach = 7;
    std::optional<std::pair<QPointF, int>> nearest;
    for (const Series& series : m_content.series)
        for (qsizetype i = 0; i < std::ssize(series.samples); ++i)
            if (const double distance = QLineF(positionOf(series.points[i]), position).length(); distance < reach) {
                reach = distance;
                nearest = {series.points[i], series.samples[i]};
            }
    return nearest;
}

QString ChartPlot::toolTipAt(QPointF position) const
{
    const auto point = pointAt(position);
    if (point)
        return tr("Sample %1: %2 at %3. Click to select it.")
            .arg(point->second)
            .arg(point->first.y(), 0, 'g', 4)
            .arg(point->first.x(), 0, 'g', 4);
    const QString name = m_content.x.names.value(qRound(valueAt(position).x()));
    return name.isEmpty() ? name : name + '\n' + m_content.explanation;
}

void ChartPlot::mousePressEvent(QMouseEvent* event)
{
    if (const auto point = pointAt(event->position()))
        emit sampleChosen(point->second);
}

} // namespace binpoint::ui
