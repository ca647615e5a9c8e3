#include "widgets/parts/legend.h"

#include "widgets/look/theme.h"

#include <QPainter>

namespace binpoint::ui {
namespace {

constexpr int keyWidth = 12;
constexpr int gap = 10;
constexpr double textSize = 0.85;

} // namespace

void paintLegend(QPainter& painter, const QRectF& rect, const LegendEntries& entries)
{
    QRectF room = rect;
    for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
        const int width = painter.fontMetrics().horizontalAdvance(entry->first) + keyWidth;
        if (width > room.width())
            break;
        painter.setPen(Colors::current().muted);
        painter.drawText(room, Qt::AlignRight | Qt::AlignVCenter, entry->first);
        painter.setPen(Qt::NoPen);
        painter.setBrush(entry->second);
        painter.drawRoundedRect(QRectF(room.right() - width, room.center().y() - 4, 8, 8), 2, 2);
        room.setRight(room.right() - width - gap);
    }
}

int legendWidth(const QFontMetrics& metrics, const LegendEntries& entries)
{
    int width = 0;
    for (const auto& [text, color] : entries)
        width += metrics.horizontalAdvance(text) + keyWidth + gap;
    return width;
}

void Legend::setEntries(LegendEntries entries)
{
    m_entries = std::move(entries);
    updateGeometry();
    update();
}

QSize Legend::sizeHint() const
{
    const QFontMetrics metrics(scaledFont(textSize));
    return {legendWidth(metrics, m_entries), metrics.height() + 4};
}

void Legend::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(scaledFont(textSize));
    paintLegend(painter, rect(), m_entries);
}

} // namespace binpoint::ui
