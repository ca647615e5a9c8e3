#include "widgets/samples/confusion_matrix.h"

#include "widgets/look/text.h"
#include "widgets/look/theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace binpoint::ui {

ConfusionMatrix::ConfusionMatrix()
{
    setAccessibleName(tr("Confusion matrix"));
}

void ConfusionMatrix::setClasses(const std::vector<int>& expected, const std::vector<int>& found,
                                 const QString& expectedTitle, std::shared_ptr<const Dataset> samples)
{
    m_expectedTitle = expectedTitle;
    m_samples = std::move(samples);
    m_classes = std::max({std::ranges::max(expected), std::ranges::max(found), 1}) + 1;
    m_counts.assign(m_classes <= mostClasses ? m_classes * m_classes : 0, 0);
    for (std::size_t sample = 0; sample < found.size() && !m_counts.empty(); ++sample)
        if (expected[sample] >= 0)
            ++m_counts[expected[sample] * m_classes + found[sample]];
    update();
}

QRectF ConfusionMatrix::grid() const
{
    const int line = fontMetrics().height();
    const QRectF room = rect().adjusted(5 * line, 2 * line, -12, -8);
    return {room.topLeft(), room.size().boundedTo(QSizeF(5 * line, 3 * line) * m_classes)};
}

QRectF ConfusionMatrix::cellRect(int expected, int found) const
{
    const QSizeF size = grid().size() / m_classes;
    return {grid().topLeft() + QPointF(found * size.width(), expected * size.height()), size};
}

std::optional<QPoint> ConfusionMatrix::cellAt(QPointF position) const
{
    if (m_counts.empty() || !grid().adjusted(0, 0, -1, -1).contains(position))
        return std::nullopt;
    const QPointF inside = (position - grid().topLeft()) * m_classes;
    return QPoint(static_cast<int>(inside.x() / grid().width()), static_cast<int>(inside.y() / grid().height()));
}

void ConfusionMatrix::paintEvent(QPaintEvent*)
{
    const Colors colors = Colors::current();
    QPainter painter(this);
    painter.setPen(colors.muted);
    if (m_counts.empty()) {
        painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap,
                         tr("A matrix is drawn for up to %1 classes.").arg(mostClasses));
        return;
    }
    painter.setFont(scaledFont(0.85));
    paintNames(painter);
    const double most = std::max(std::ranges::max(m_counts), 1);
    for (int expected = 0; expected < m_classes; ++expected)
        for (int found = 0; found < m_classes; ++found) {
            const int count = m_counts[expected * m_classes + found];
            const QRectF cell = cellRect(expected, found).adjusted(0, 0, -1, -1);
            const QColor color = expected == found ? colors.accent : colors.bad;
            painter.fillRect(cell, count == 0 ? translucent(colors.grid, 0.6)
                                              : translucent(color, 0.12 + 0.45 * std::sqrt(count / most)));
            painter.setPen(colors.text);
            if (count > 0 && cell.height() >= painter.fontMetrics().capHeight() + 2)
                painter.drawText(cell, Qt::AlignCenter | Qt::TextDontClip, QString::number(count));
        }
}

void ConfusionMatrix::paintNames(QPainter& painter) const
{
    const int line = fontMetrics().height();
    painter.drawText(QRectF(grid().left(), 0, grid().width(), line), Qt::AlignCenter | Qt::TextDontClip,
                     tr("Class in fixed point"));
    painter.drawText(QRectF(0, line, grid().left() - 6, line), Qt::AlignRight | Qt::AlignVCenter,
                     m_expectedTitle + " ↓");
    const int every =
        static_cast<int>(std::ceil((painter.fontMetrics().capHeight() + 3) / std::max(cellRect(0, 0).height(), 1.0)));
    for (int index = 0; index < m_classes; index += every) {
        const QRectF cell = cellRect(index, index);
        const auto name = [&](double room) {
            return painter.fontMetrics().elidedText(className(*m_samples, index), Qt::ElideRight, qRound(room));
        };
        const int plain = Qt::AlignVCenter | Qt::TextDontClip | Qt::TextSingleLine;
        painter.drawText(QRectF(0, cell.top(), grid().left() - 6, cell.height()), plain | Qt::AlignRight,
                         name(grid().left() - 10));
        painter.drawText(QRectF(cell.left(), line, cell.width(), line), plain | Qt::AlignHCenter,
                         name(cell.width() * every));
    }
}

bool ConfusionMatrix::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString text;
    if (const std::optional<QPoint> cell = cellAt(help->pos()))
        text = tr("%1 %2, fixed point %3: %4 samples. Click to list them.")
                   .arg(m_expectedTitle, className(*m_samples, cell->y()), className(*m_samples, cell->x()),
                        QString::number(m_counts[cell->y() * m_classes + cell->x()]));
    QToolTip::showText(help->globalPos(), plainToolTip(text), this);
    return true;
}

void ConfusionMatrix::mousePressEvent(QMouseEvent* event)
{
    if (const std::optional<QPoint> cell = cellAt(event->position()))
        emit cellChosen(cell->y(), cell->x());
}

} // namespace binpoint::ui
