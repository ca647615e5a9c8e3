#include "widgets/layer/histogram_plot.h"

#include "model/base/units.h"
#include "widgets/look/text.h"
#include "widgets/look/theme.h"
#include "widgets/state/workspace.h"

#include <QMouseEvent>

#include <cmath>

namespace binpoint::ui {
namespace {

constexpr double mostBars = 180;
constexpr double handleReach = 9;

/// A histogram gathered into bars that are a power of two wide, so that every bar holds equally many levels of a
/// format.
class Bars {
public:
    Bars(const Axis& axis, double width)
        : m_width(width), m_first(std::ceil(axis.from / width + 0.5)),
          m_percent(static_cast<std::size_t>(std::max(std::floor(axis.to / width + 0.5) - m_first, 1.0)))
    {
    }

    /// Bars are centred on multiples of their width, as a format's levels are on the values that round to them.
    template <class Move>
    void add(const Histogram& histogram, Move move)
    {
        const auto total = static_cast<double>(std::max<std::uint64_t>(histogram.total(), 1));
        for (int bin = 0; bin < std::ssize(histogram.bins); ++bin) {
            const std::optional<double> value = move(histogram.binStart(bin) + histogram.binWidth() / 2);
            const double bar = value ? std::floor(*value / m_width + 0.5) - m_first : -1;
            if (bar >= 0 && bar < static_cast<double>(m_percent.size()))
                m_percent[static_cast<std::size_t>(bar)] += 100 * static_cast<double>(histogram.bins[bin]) / total;
        }
    }

    double tallest() const { return std::ranges::max(m_percent); }

    QList<QPointF> outline(const Axis& heights) const
    {
        QList<QPointF> points;
        for (std::size_t bar = 0; bar < m_percent.size(); ++bar) {
            const double start = (m_first + static_cast<double>(bar) - 0.5) * m_width;
            const double height = std::clamp(m_percent[bar], heights.from, heights.to);
            points << QPointF(start, height) << QPointF(start + m_width, height);
        }
        return points;
    }

private:
    double m_width;
    double m_first;
    std::vector<double> m_percent;
};

/// The values and the band, unless the band is so wide that the values would shrink to a line.
Axis valueAxis(const HistogramPlot::Content& content)
{
    double low = std::min<double>(content.reals.min, 0);
    double high = std::max<double>(content.reals.max, 0);
    if (content.format) {
        const double reach = high == low ? content.format->highestReal() : 8 * std::max(-low, high);
        low = std::min(low, std::max(content.format->lowestReal(), -reach));
        high = std::max(high, std::min(content.format->highestReal(), reach));
    }
    return Axis::around(low, high, QObject::tr("Value"));
}

} // namespace

HistogramPlot::HistogramPlot() : Plot(tr("Histogram")) {}

void HistogramPlot::setContent(Content content, bool logarithmic)
{
    m_content = std::move(content);
    m_logarithmic = logarithmic;
    m_values = valueAxis(m_content);
    m_dragged.reset();
    redraw();
}

void HistogramPlot::redraw()
{
    const Colors colors = Colors::current();
    const Histogram& reals = m_content.reals;
    const std::optional<QFormat> format = shownFormat();
    const auto total = static_cast<double>(std::max<std::uint64_t>(reals.total(), 1));
    const double barCount = std::clamp(3 * std::sqrt(total), 40.0, mostBars);
    const double width =
        std::max(std::exp2(std::ceil(std::log2((m_values.to - m_values.from) / barCount))), reals.binWidth());
    const auto unmoved = [](double value) { return std::optional(value); };

    Bars floats(m_values, width);
    Bars fixed = floats;
    Bars clipped = floats;
    floats.add(reals, unmoved);
    if (format && m_content.rounded && !m_dragged) {
        fixed.add(*m_content.rounded,
                  [&](double value) { return std::optional(value - m_content.rounded->binWidth() / 2); });
    } else if (format) {
        fixed.add(reals, [&](double value) { return std::optional(format->quantize(value) * format->step()); });
    }
    if (format)
        clipped.add(reals, [&](double value) {
            const bool fits = value >= format->lowestReal() - format->step() / 2 &&
                              value <= format->highestReal() + format->step() / 2;
            return fits ? std::nullopt : std::optional(value);
        });

    const double tallest = std::max({floats.tallest(), std::min(fixed.tallest(), 3 * floats.tallest()), 1e-3});
    Axis heights{0, tallest * 1.12, tr("Share of values (%)")};
    if (reals.zeros > 0)
        heights.title +=
            tr(", besides %1 exact zeros").arg(toQt(percentText(100 * static_cast<double>(reals.zeros) / total)));
    if (m_logarithmic)
        heights = {std::min(50 / total, tallest / 10), tallest * 2, heights.title, false, true};

    reset(m_values, heights);
    addArea(floats.outline(heights), translucent(colors.real, 0.7));
    addLegend(tr("Float"), colors.real);
    if (!format)
        return;
    addArea(clipped.outline(heights), colors.bad);
    addLine(fixed.outline(heights), colors.accent, 1.2);
    addLegend(tr("Fixed"), colors.accent);
    addLegend(tr("Clipped"), colors.bad);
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
                     inside ? Qt::AlignRight : Qt::AlignLeft, toQt(format.text()));
}

QString HistogramPlot::toolTipAt(QPointF) const
{
    QString text = tr("Values from %1 to %2.").arg(m_content.reals.min, 0, 'g', 4).arg(m_content.reals.max, 0, 'g', 4);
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
        emit formatDragged(*dragged);
}

} // namespace binpoint::ui
