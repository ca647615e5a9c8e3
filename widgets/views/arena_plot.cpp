#include "widgets/views/arena_plot.h"

#include "model/base/units.h"
#include "widgets/look/text.h"
#include "widgets/look/theme.h"

#include <QMouseEvent>

namespace binpoint::ui {

namespace {

/// Along the longer side, if there is room to read it.
void paintName(QPainter& painter, const QRectF& place, const QString& name)
{
    const double length = std::max(place.width(), place.height()) - 8;
    if (length < 36 || std::min(place.width(), place.height()) < painter.fontMetrics().height() - 2)
        return;
    painter.save();
    painter.translate(place.center());
    if (place.height() > place.width() && painter.fontMetrics().horizontalAdvance(name) > place.width() - 8)
        painter.rotate(-90);
    painter.setPen(Colors::current().text);
    painter.drawText(QRectF(-length / 2, -10, length, 20), Qt::AlignCenter | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(name, Qt::ElideLeft, qRound(length)));
    painter.restore();
}

} // namespace

ArenaPlot::ArenaPlot()
    : Plot(tr("Arena map"),
           tr("Each box is a buffer: its height is its size, and its width the steps in which it is in use."))
{
}

void ArenaPlot::setContent(std::shared_ptr<const Graph> graph, const Footprint& footprint,
                           std::optional<std::int64_t> budget)
{
    m_graph = std::move(graph);
    m_footprint = footprint;
    // A budget far above the need would squeeze the buffers flat.
    m_budget = budget <= 4 * footprint.arenaBytes ? budget : std::nullopt;
    const auto top = static_cast<double>(std::max({footprint.arenaBytes, m_budget.value_or(0), std::int64_t{1}}));
    m_unit = top >= 4096 ? 1024 : 1;
    reset({-0.5, m_graph->size() - 0.5, tr("Execution step"), true},
          {0, top / m_unit * 1.08, m_unit > 1 ? tr("Address (KB)") : tr("Address (bytes)"), true});
    const Colors colors = Colors::current();
    addLegend(tr("Tensor"), translucent(colors.accent, 0.45));
    addLegend(tr("Scratch"), translucent(colors.warning, 0.55));
    if (!footprint.fusedRuns.empty())
        addLegend(tr("Fused by rows"), translucent(colors.good, 0.3));
}

void ArenaPlot::setSelected(std::optional<NodeId> node)
{
    m_selected = node;
    viewport()->update();
}

QRectF ArenaPlot::placeOf(const ArenaBuffer& buffer) const
{
    // From the middle of the step that writes it to the middle of the last that reads it: within a step, an output may
    // take over the bytes of its input.
    constexpr double brief = 0.3;
    const int first = std::max(buffer.firstUse, 0);
    const int last = std::min(buffer.lastUse, m_graph->size() - 1);
    const QRectF place(positionOf({first - (first == last ? brief : 0), (buffer.offset + buffer.bytes) / m_unit}),
                       positionOf({last + (first == last ? brief : 0), buffer.offset / m_unit}));
    return place.adjusted(0, std::min(place.height() - 2, 0.0), 0, 0);
}

void ArenaPlot::paintOver(QPainter& painter)
{
    if (!m_graph)
        return;
    const Colors colors = Colors::current();
    for (const FusedRun& run : m_footprint.fusedRuns)
        painter.fillRect(QRectF(QPointF(positionOf({run.first - 0.4, 0}).x(), area().top()),
                                QPointF(positionOf({run.last + 0.4, 0}).x(), area().bottom())),
                         translucent(colors.good, 0.12));
    for (const ArenaBuffer& buffer : m_footprint.buffers) {
        const QRectF place = placeOf(buffer);
        const QColor color = buffer.scratch ? colors.warning : colors.accent;
        const bool selected = buffer.node == m_selected;
        painter.setPen(QPen(translucent(color, selected ? 1 : 0.6), selected ? 2 : 1));
        painter.setBrush(translucent(color, selected ? 0.42 : 0.17));
        painter.drawRoundedRect(place.adjusted(0.5, 0.5, -0.5, -0.5), 2, 2);
        if (!buffer.scratch)
            paintName(painter, place, toQt((*m_graph)[buffer.node].name));
    }
    if (m_budget) {
        const double y = positionOf({0, static_cast<double>(*m_budget) / m_unit}).y();
        painter.setPen(QPen(*m_budget < m_footprint.arenaBytes ? colors.bad : colors.good, 1.2, Qt::DashLine));
        painter.drawLine(QPointF(area().left(), y), QPointF(area().right(), y));
        painter.drawText(QRectF(QPointF(area().left(), y + 2), area().bottomRight()), Qt::AlignRight, tr("Budget"));
    }
}

const ArenaBuffer* ArenaPlot::bufferAt(QPointF position) const
{
    const ArenaBuffer* smallest = nullptr;
    for (const ArenaBuffer& buffer : m_footprint.buffers)
        if (placeOf(buffer).contains(position) && (!smallest || buffer.bytes < smallest->bytes))
            smallest = &buffer;
    return smallest;
}

QString ArenaPlot::toolTipAt(QPointF position) const
{
    const ArenaBuffer* buffer = bufferAt(position);
    if (!buffer)
        return {};
    return tr("%1\n%2 of %3 at offset %4")
        .arg(toQt((*m_graph)[buffer->node].name), toQt(bytesText(buffer->bytes)),
             buffer->scratch ? tr("scratch") : tr("output"), QString::number(buffer->offset));
}

void ArenaPlot::mousePressEvent(QMouseEvent* event)
{
    if (const ArenaBuffer* buffer = bufferAt(event->position()))
        emit nodeChosen(buffer->node);
}

} // namespace binpoint::ui
