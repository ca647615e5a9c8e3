#include "widgets/views/range_chart.h"

#include "model/base/units.h"
#include "widgets/look/text.h"
#include "widgets/look/theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>
#include <numeric>

namespace binpoint::ui {
namespace {

constexpr int margin = 12;
constexpr int octavesBelowStep = 5;

double countBetween(const std::vector<std::uint64_t>& octaves, int from, int to)
{
    const auto place = [&](int octave) {
        return octaves.begin() + std::clamp<std::ptrdiff_t>(octave - Histogram::lowestOctave, 0, std::ssize(octaves));
    };
    return std::accumulate(place(from), place(to), 0.0);
}

} // namespace

RangeChart::RangeChart()
{
    setAccessibleName(tr("Range chart"));
    setAccessibleDescription(tr("Up and down choose a tensor. Left and right move its binary point."));
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setMouseTracking(true);
}

void RangeChart::setRows(std::vector<Row> rows)
{
    const bool sameTensors = std::ranges::equal(rows, m_rows, {}, &Row::octaves, &Row::octaves);
    m_rows = std::move(rows);
    m_dragStart.reset();
    m_draggedPlaces = 0;
    if (!sameTensors) { // otherwise the axis only ever grows, so that it holds still under a drag
        m_current = -1;
        m_lowest = -1;
        m_highest = 1;
    }
    fitAxis();
    fitScrollBar();
    viewport()->update();
}

void RangeChart::fitAxis()
{
    for (int row = 0; row < std::ssize(m_rows); ++row) {
        const auto [step, end] = bandOctaves(row);
        m_lowest = std::min(m_lowest, step > m_lowest + 1 ? m_lowest : step - octavesBelowStep);
        m_highest = std::max(m_highest, end < m_highest ? m_highest : end + 2);
        const std::vector<std::uint64_t>& octaves = m_rows[row].octaves;
        const auto top = std::find_if(octaves.rbegin(), octaves.rend(), [](std::uint64_t count) { return count > 0; });
        m_highest = std::max(m_highest, Histogram::lowestOctave + static_cast<int>(octaves.rend() - top) + 1);
    }
}

void RangeChart::fitScrollBar()
{
    const int room = viewport()->height() - axisHeight();
    verticalScrollBar()->setRange(0, std::max(0, static_cast<int>(m_rows.size()) * rowHeight() - room));
    verticalScrollBar()->setPageStep(room);
    verticalScrollBar()->setSingleStep(rowHeight());
}

void RangeChart::showNode(std::optional<NodeId> node)
{
    if (m_current < 0 || m_rows[m_current].node != node) {
        const auto found = std::ranges::find(m_rows, node.value_or(-1), &Row::node);
        m_current = found == m_rows.end() ? -1 : static_cast<int>(found - m_rows.begin());
    }
    if (m_current >= 0) {
        QScrollBar& bar = *verticalScrollBar();
        bar.setValue(
            std::min(std::max(bar.value(), (m_current + 1) * rowHeight() - bar.pageStep()), m_current * rowHeight()));
    }
    viewport()->update();
}

double RangeChart::plotLeft() const
{
    return std::min(viewport()->width() * 0.4, fontMetrics().horizontalAdvance('0') * 36.0);
}

double RangeChart::octaveWidth() const
{
    return (viewport()->width() - plotLeft() - margin) / (m_highest - m_lowest);
}

QRectF RangeChart::rowRect(int row) const
{
    return QRect(0, axisHeight() + row * rowHeight() - verticalScrollBar()->value(), viewport()->width(), rowHeight());
}

std::optional<int> RangeChart::rowAt(QPointF position) const
{
    const int row = (qRound(position.y()) - axisHeight() + verticalScrollBar()->value()) / rowHeight();
    return position.y() >= axisHeight() && row < std::ssize(m_rows) ? std::optional(row) : std::nullopt;
}

std::pair<int, int> RangeChart::bandOctaves(int row) const
{
    const Row& shown = m_rows[row];
    const int moved = row == m_current ? m_draggedPlaces : 0;
    return {moved - (moved == 0 ? shown.finestFraction : shown.format.fraction), moved + shown.format.integerBits()};
}

QRectF RangeChart::bandOf(int row) const
{
    const auto [step, end] = bandOctaves(row);
    return {QPointF(xOf(step), rowRect(row).top() + 2), QPointF(xOf(end), rowRect(row).bottom() - 2)};
}

void RangeChart::paintEvent(QPaintEvent*)
{
    QPainter painter(viewport());
    painter.fillRect(rect(), Colors::current().surface);
    for (int row = verticalScrollBar()->value() / rowHeight();
         row < std::ssize(m_rows) && rowRect(row).top() < height(); ++row)
        paintRow(painter, row);
    paintAxis(painter);
}

void RangeChart::paintAxis(QPainter& painter) const
{
    const Colors colors = Colors::current();
    const QRectF strip(0, 0, viewport()->width(), axisHeight());
    painter.fillRect(strip, colors.surface);
    painter.fillRect(QRectF(0, strip.bottom() - 1, strip.width(), 1), colors.border);
    painter.setPen(colors.muted);
    painter.drawText(strip.adjusted(margin, 0, 0, 0), Qt::AlignVCenter, tr("Tensor"));
    painter.drawText(QRectF(0, 0, plotLeft() - margin, axisHeight()), Qt::AlignVCenter | Qt::AlignRight,
                     tr("Magnitude"));
    const int every = static_cast<int>(std::ceil(38 / std::max(octaveWidth(), 1.0)));
    for (int octave = m_lowest + 1; octave < m_highest; ++octave) {
        if (octave % every != 0)
            continue;
        const QPointF foot(xOf(octave), strip.bottom() - 8);
        painter.fillRect(QRectF(foot.x(), strip.bottom() - 4, 1, 4), colors.faint);
        painter.setFont(font());
        painter.drawText(foot - QPointF(7, 0), "2");
        painter.setFont(scaledFont(0.8));
        painter.drawText(foot + QPointF(1, -4), QString::number(octave).replace('-', "−"));
    }
}

void RangeChart::paintRow(QPainter& painter, int row) const
{
    const Colors colors = Colors::current();
    const Row& shown = m_rows[row];
    const QRectF whole = rowRect(row);
    const QRectF band = bandOf(row);
    const bool dragged = row == m_current && m_draggedPlaces != 0;
    if (row == m_current)
        painter.fillRect(whole, translucent(colors.selection, 0.7));
    painter.fillRect(QRectF(xOf(0), whole.top(), 1, whole.height()), colors.border);

    const QRectF words(margin, whole.top(), plotLeft() - 2 * margin, whole.height());
    QRectF taken;
    painter.setPen(shown.pinned || dragged ? colors.accent : colors.muted);
    painter.drawText(words, Qt::AlignVCenter | Qt::AlignRight,
                     dragged ? toQt(withPointMoved(shown.format, m_draggedPlaces).text()) : shown.formatText, &taken);
    const bool weights = shown.tensor == Tensor::Weights;
    painter.setPen(weights ? colors.muted : colors.text);
    painter.drawText(words.adjusted(weights ? margin : 0, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
                     fontMetrics().elidedText(shown.name, Qt::ElideLeft, qRound(words.width() - taken.width() - 8)));

    painter.save();
    painter.setClipRect(QRectF(QPointF(plotLeft(), whole.top()), whole.bottomRight()));
    painter.fillRect(band, translucent(colors.accent, 0.12));
    const auto [step, end] = bandOctaves(row);
    const double most = shown.octaves.empty() ? 1 : static_cast<double>(std::ranges::max(shown.octaves));
    for (int octave = m_lowest; octave < m_highest; ++octave) {
        const double count =
            countBetween(shown.octaves, octave == m_lowest ? Histogram::lowestOctave : octave, octave + 1);
        if (count == 0)
            continue;
        // The root keeps thin tails visible. Values above half a step still round to one step, so they do not
        // underflow.
        const double height = std::max(std::sqrt(std::min(count / most, 1.0)) * (band.height() - 3), 2.0);
        painter.fillRect(QRectF(xOf(octave) + 1, band.bottom() - height, octaveWidth() - 1, height),
                         octave >= end       ? colors.bad
                         : octave < step - 1 ? colors.warning
                                             : colors.real);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(translucent(colors.accent, row == m_current ? 1 : 0.6), 1));
    painter.drawRoundedRect(band.adjusted(0.5, 0.5, 0.5, 0.5), 3, 3);
    painter.restore();
}

bool RangeChart::viewportEvent(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString text;
    if (const std::optional<int> row = rowAt(help->pos())) {
        const auto [step, end] = bandOctaves(*row);
        const std::vector<std::uint64_t>& octaves = m_rows[*row].octaves;
        const int last = Histogram::lowestOctave + Histogram::octaveCount;
        const double all = std::max(countBetween(octaves, Histogram::lowestOctave, last), 1.0);
        text = tr("%1\nOf the values that are not zero, %2 overflow and %3 underflow to zero.")
                   .arg(m_rows[*row].name, toQt(shareText(countBetween(octaves, end, last) / all)),
                        toQt(shareText(countBetween(octaves, Histogram::lowestOctave, step - 1) / all)));
    }
    QToolTip::showText(help->globalPos(), plainToolTip(text), this);
    return true;
}

void RangeChart::resizeEvent(QResizeEvent*)
{
    fitScrollBar();
}

void RangeChart::choose(int row)
{
    m_current = row;
    const NodeId node = m_rows[row].node;
    showNode(node);
    emit nodeChosen(node);
}

void RangeChart::movePoint(int places)
{
    if (m_current >= 0 && places != 0)
        emit formatMoved(m_rows[m_current].node, m_rows[m_current].tensor, places);
    viewport()->update();
}

void RangeChart::mousePressEvent(QMouseEvent* event)
{
    const std::optional<int> row = rowAt(event->position());
    if (!row || event->button() != Qt::LeftButton)
        return;
    if (bandOf(*row).contains(event->position()))
        m_dragStart = event->position().x();
    choose(*row);
}

void RangeChart::mouseMoveEvent(QMouseEvent* event)
{
    const std::optional<int> row = rowAt(event->position());
    const bool onBand = row && bandOf(*row).contains(event->position());
    viewport()->setCursor(m_dragStart ? Qt::ClosedHandCursor : onBand ? Qt::OpenHandCursor : Qt::ArrowCursor);
    if (m_dragStart) {
        m_draggedPlaces = qRound((event->position().x() - *m_dragStart) / octaveWidth());
        viewport()->update();
    }
}

void RangeChart::mouseReleaseEvent(QMouseEvent*)
{
    m_dragStart.reset();
    viewport()->unsetCursor();
    movePoint(std::exchange(m_draggedPlaces, 0));
}

void RangeChart::keyPressEvent(QKeyEvent* event)
{
    const int key = event->key();
    if (key == Qt::Key_Left || key == Qt::Key_Right)
        movePoint(key == Qt::Key_Left ? -1 : 1);
    else if ((key == Qt::Key_Up || key == Qt::Key_Down) && !m_rows.empty())
        choose(std::clamp(m_current + (key == Qt::Key_Up ? -1 : 1), 0, static_cast<int>(m_rows.size()) - 1));
    else
        QAbstractScrollArea::keyPressEvent(event);
}

} // namespace binpoint::ui
