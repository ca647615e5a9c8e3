#include "widgets/parts/plot.h"

#include "widgets/look/text.h"
#include "widgets/look/theme.h"

#include <QAreaSeries>
#include <QGraphicsLayout>
#include <QHelpEvent>
#include <QLineSeries>
#include <QLogValueAxis>
#include <QToolTip>
#include <QValueAxis>

#include <cmath>

namespace binpoint::ui {
namespace {

constexpr double labelSize = 0.9;

void setTicks(QValueAxis& shown, const Axis& axis, double count)
{
    // A new range with the old interval could mean millions of ticks, so they are off meanwhile.
    shown.setTickType(QValueAxis::TicksFixed);
    shown.setRange(axis.from, axis.to);
    const double interval = axis.tickInterval(count);
    const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(interval))));
    shown.setLabelFormat(decimals > 5 || interval > 1e6 ? "%.2g" : QString("%.%1f").arg(decimals));
    shown.setTickInterval(interval);
    shown.setTickAnchor(interval * 1e-9); // so that rounding never shows "-0"
    shown.setTickType(QValueAxis::TicksDynamic);
}

} // namespace

QColor inkColor(Ink ink)
{
    const Colors colors = Colors::current();
    const QColor byInk[] = {colors.real,    colors.accent, colors.good, translucent(colors.warning, 0.4),
                            colors.warning, colors.bad,    colors.muted};
    return byInk[static_cast<int>(ink)];
}

Plot::Plot(const QString& name, const QString& explanation)
    : m_xAxis(new QValueAxis), m_yAxis(new QValueAxis), m_logAxis(new QLogValueAxis)
{
    setAccessibleName(name);
    setAccessibleDescription(explanation);
    setFrameShape(QFrame::NoFrame);
    setRenderHint(QPainter::Antialiasing);
    setViewportUpdateMode(FullViewportUpdate);
    setMouseTracking(true);
    setFocusPolicy(Qt::NoFocus);
    chart()->legend()->hide();
    chart()->setBackgroundVisible(false);
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
    const int line = QFontMetrics(scaledFont(labelSize)).height();
    chart()->setMargins({6, line, 10, line - 3});
    chart()->addAxis(m_xAxis, Qt::AlignBottom);
    chart()->addAxis(m_yAxis, Qt::AlignLeft);
    chart()->addAxis(m_logAxis, Qt::AlignLeft);
    m_logAxis->setLabelFormat("%g");
    for (QValueAxis* axis : {m_xAxis, m_yAxis})
        axis->setTickCount(2);
    for (QAbstractAxis* axis : chart()->axes()) {
        axis->setLabelsFont(scaledFont(labelSize));
        axis->setTruncateLabels(false);
        axis->setLineVisible(axis == m_xAxis);
        axis->setGridLineVisible(axis != m_xAxis);
    }
    reset({}, {});
}

void Plot::reset(const Axis& x, const Axis& y)
{
    const Colors colors = Colors::current();
    chart()->removeAllSeries();
    m_legend.clear();
    m_x = x;
    m_y = y;
    setBackgroundBrush(colors.surface);
    for (QAbstractAxis* axis : chart()->axes()) {
        axis->setLabelsColor(colors.muted);
        axis->setLinePen(QPen(colors.border));
        axis->setGridLinePen(QPen(colors.grid));
    }
    if (!x.names.empty()) // the numbers keep the room for them
        m_xAxis->setLabelsColor(Qt::transparent);
    m_yAxis->setVisible(!y.logarithmic);
    m_logAxis->setVisible(y.logarithmic);
    placeTicks();
    viewport()->update();
}

void Plot::draw(const Chart& content)
{
    setAccessibleDescription(content.explanation);
    reset(content.x, content.y);
    for (const Series& series : content.series) {
        const QColor color = inkColor(series.ink);
        if (series.style == Series::Style::Area)
            addArea(series.points, series.ink == Ink::Float ? translucent(color, 0.7) : color);
        else if (series.style == Series::Style::Line)
            addLine(series.points, color, series.lineWidth());
        if (!series.name.isEmpty())
            addLegend(series.name, color);
    }
}

void Plot::paintNames(QPainter& painter) const
{
    const QFontMetrics metrics = painter.fontMetrics();
    const double each = area().width() / (m_x.to - m_x.from);
    const int every = static_cast<int>(std::ceil(4 * metrics.averageCharWidth() / std::max(each, 0.01)));
    for (int index = 0; index < m_x.names.size() && index < m_x.to; index += every) {
        const QRectF room(positionOf({index - 0.5 * every, 0}).x(), area().bottom() + 4, each * every,
                          metrics.height());
        painter.drawText(room, Qt::AlignCenter | Qt::TextSingleLine,
                         metrics.elidedText(m_x.names[index], Qt::ElideRight, qRound(room.width()) - 3));
    }
}

void Plot::placeTicks()
{
    setTicks(*m_xAxis, m_x, width() / 70.0);
    if (m_y.logarithmic) {
        m_logAxis->setRange(m_y.from, m_y.to);
        m_logAxis->setBase(std::log10(m_y.to / m_y.from) > height() / 40.0 ? 100 : 10);
    } else {
        setTicks(*m_yAxis, m_y, height() / 36.0);
    }
}

void Plot::add(QAbstractSeries* series)
{
    chart()->addSeries(series);
    series->attachAxis(m_xAxis);
    series->attachAxis(m_y.logarithmic ? static_cast<QAbstractAxis*>(m_logAxis) : m_yAxis);
}

void Plot::addLine(const QList<QPointF>& points, const QColor& color, double width)
{
    auto* line = new QLineSeries;
    line->replace(points);
    line->setPen(QPen(color, width, Qt::SolidLine, Qt::FlatCap, Qt::BevelJoin));
    add(line);
}

void Plot::addArea(const QList<QPointF>& points, const QColor& color)
{
    auto* filled = new QAreaSeries;
    auto* top = new QLineSeries(filled);
    top->replace(points);
    filled->setUpperSeries(top);
    if (m_y.from < 0 && !points.empty()) {
        auto* zero = new QLineSeries(filled);
        zero->replace({{points.front().x(), 0}, {points.back().x(), 0}});
        filled->setLowerSeries(zero);
    }
    filled->setPen(Qt::NoPen);
    filled->setBrush(color);
    add(filled);
}

void Plot::addLegend(const QString& text, const QColor& color)
{
    m_legend.emplace_back(text, color);
}

QRectF Plot::area() const
{
    return chart()->plotArea();
}

QPointF Plot::positionOf(QPointF value) const
{
    return {area().left() + m_x.shareOf(value.x()) * area().width(),
            area().bottom() - m_y.shareOf(value.y()) * area().height()};
}

QPointF Plot::valueAt(QPointF position) const
{
    return {m_x.valueAt((position.x() - area().left()) / area().width()),
            m_y.valueAt((area().bottom() - position.y()) / area().height())};
}

void Plot::drawForeground(QPainter* painter, const QRectF&)
{
    const QRectF inside = QRectF(viewport()->rect()).adjusted(12, 0, -12, -2);
    painter->setFont(scaledFont(labelSize));
    painter->setPen(Colors::current().muted);
    painter->drawText(inside, Qt::AlignLeft | Qt::AlignTop, m_y.title);
    painter->drawText(inside, Qt::AlignRight | Qt::AlignBottom, m_x.title);
    paintNames(*painter);
    // Beside the title of the vertical axis if there is room, else beside the other one.
    const QFontMetrics metrics = painter->fontMetrics();
    const int needed = legendWidth(metrics, m_legend);
    const bool fitsAbove = metrics.horizontalAdvance(m_y.title) + needed <= inside.width();
    paintLegend(*painter,
                fitsAbove ? QRectF(inside.topLeft(), QSizeF(inside.width(), metrics.height()))
                          : QRectF(0, inside.bottom() - metrics.height(), needed, metrics.height()),
                m_legend);
    paintOver(*painter);
}

void Plot::resizeEvent(QResizeEvent* event)
{
    QChartView::resizeEvent(event);
    placeTicks();
}

bool Plot::viewportEvent(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QChartView::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const QString text = toolTipAt(help->pos());
    QToolTip::showText(help->globalPos(), plainToolTip(text.isEmpty() ? accessibleDescription() : text), this);
    return true;
}

} // namespace binpoint::ui
