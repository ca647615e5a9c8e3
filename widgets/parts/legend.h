#pragma once

#include <QWidget>

namespace binpoint::ui {

using LegendEntries = QList<std::pair<QString, QColor>>;

/// Coloured keys with their words, in a line that ends at the rectangle's right edge.
void paintLegend(QPainter& painter, const QRectF& rect, const LegendEntries& entries);
int legendWidth(const QFontMetrics& metrics, const LegendEntries& entries);

class Legend : public QWidget {
public:
    void setEntries(LegendEntries entries);
    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    LegendEntries m_entries;
};

} // namespace binpoint::ui
