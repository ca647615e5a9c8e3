#include "widgets/layer/histogram_plot.h"

#include "widgets/look/text.h"
#include "widgets/look/theme.h"

#include <QMouseEvent>

#include <cmath>

namespace binpoint::ui {
namespace {

constexpr double handleReach = 9;

} // namespace

HistogramPlot::HistogramPlot() : Plot(tr("Histogram"), {}) {}

void HistogramPlot::setContent(Spread content, bool logarithmic)
{
    m_content = std::move(content);
    m_logarithmic = logarithmic;
    m_dragged.reset();
    preview(std::nullopt);
}

void HistogramPlot::preview(std::optional<QFormat> format, const QString& note)
{
    m_previewed = format;
    m_note = note;
    // The axis holds still unless the previewed range needs more room.
    const Axis own = m_content.valueAxis();
    const Axis wanted = format ? Spread{m_content.reals, format}.valueAxis() : own;
    m_values = wanted.to - wanted.from > own.to - own.from ? wanted : own;
    redraw();
}

void HistogramPlot::redraw()
{
    draw(histogramChart(shownFormat() == m_content.format ? m_content : Spread{m_content.reals, shownFormat()},
                        m_values, m_logarithmic));
}

QRectF HistogramPlot::band() const
{
    const auto place = [this](double value) {
        return std::clamp(positionOf({value, 0}).x(), area().left(), std::max(area().left(), area().right()));
    };
    return {QPointF(place(shownFormat()->lowestReal()), area().top()),
            QPointF(place(shownFormat()->highestReal()), area().bottom())};
}

QPointF HistogramPlot::handle() const
{
    return {band().right(), band().center().y()};
}

bool HistogramPlot::isOnHandle(QPointF position) const
{
    if (!shownFormat())
        return false;
    return std::abs(position.x() - band().right()) <= handleReach ||
           (shownFormat()->isSigned && std::abs(position.x() - band().left()) <= handleReach);
}

void HistogramPlot::paintOver(QPainter& painter)
{
    if (!shownFormat())
        return;
    const Colors colors = Colors::current();
    const QFormat format = *shownFormat();
    const QRectF range = band();
    painter.fillRect(range, translucent(colors.accent, 0.07));

    // A thin tail is too low to see, so a strip along the axis marks how far the clipped values reach.
    const double lowest = positionOf({m_content.reals.min, 0}).x();
    const double highest = positionOf({m_content.reals.max, 0}).x();
    painter.fillRect(QRectF(lowest, range.bottom() - 1, std::max(range.left() - lowest, 0.0), 3), colors.bad);
    painter.fillRect(QRectF(range.right(), range.bottom() - 1, std::max(highest - range.right(), 0.0), 3), colors.bad);

    for (const double x : {range.left(), range.right()}) {
        if (x == range.left() && !format.isSigned)
            continue;
        painter.setPen(QPen(colors.accent, 1.2));
        painter.drawLine(QPointF(x, range.top()), QPointF(x, range.bottom()));
        painter.setBrush(colors.surface);
        painter.drawRoundedRect(QRectF(x - 3.5, range.center().y() - 10, 7, 20), 3.5, 3.5);
    }
    const bool inside = range.right() > area().center().x();
    painter.setFont(scaledFont(0.9, QFont::DemiBold));
    painter.drawText(inside ? QRectF(area().topLeft() + QPointF(0, 3), QPointF(range.right() - 6, range.bottom()))
                            : QRectF(range.topRight() + QPointF(6, 3), area().bottomRight()),
                     inside ? Qt::AlignRight : Qt::AlignLeft, toQt(format.label()));
    if (m_note.isEmpty())
        return;
    painter.setFont(scaledFont(0.95));
    const int flags = Qt::AlignRight | Qt::AlignTop | Qt::TextWordWrap;
    const QRectF text = painter.boundingRect(area().adjusted(12, 26, -16, 0), flags, m_note);
    painter.setPen(colors.border);
    painter.setBrush(translucent(colors.surface, 0.92));
    painter.drawRoundedRect(text.adjusted(-6, -3, 6, 3), 4, 4);
    painter.setPen(colors.text);
    painter.drawText(text, flags, m_note);
}

QString HistogramPlot::toolTipAt(QPointF) const
{
    QString text = accessibleDescription();
    if (const std::optional<QFormat> format = shownFormat())
        text += tr("\n%1 holds %2 to %3 in steps of %4. Drag an end of the band to move the binary point.")
                    .arg(toQt(format->text()))
                    .arg(format->lowestReal())
                    .arg(format->highestReal())
                    .arg(format->step());
    return text;
}

void HistogramPlot::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton && isOnHandle(event->position()))
        m_dragged = m_content.format;
}

void HistogramPlot::mouseMoveEvent(QMouseEvent* event)
{
    viewport()->setCursor(m_dragged || isOnHandle(event->position()) ? Qt::SplitHCursor : Qt::ArrowCursor);
    if (!m_dragged)
        return;
    const double value = valueAt(event->position()).x();
    const double reach = std::max(m_dragged->isSigned ? std::abs(value) : value, (m_values.to - m_values.from) / 200);
    const QFormat format =
        withPointMoved(*m_content.format, qRound(std::log2(reach / m_content.format->highestReal())));
    if (std::exchange(m_dragged, format) != format)
        redraw();
}

void HistogramPlot::mouseReleaseEvent(QMouseEvent*)
{
    const std::optional<QFormat> dragged = std::exchange(m_dragged, std::nullopt);
    if (!dragged)
        return;
    redraw();
    if (dragged != m_content.format)
        emit pointDragged(m_content.format->fraction - dragged->fraction);
}

} // namespace binpoint::ui
