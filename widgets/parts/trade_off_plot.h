#pragma once

#include "widgets/parts/plot.h"

#include <optional>

namespace binpoint::ui {

/// Choices as points of one figure against another.
class TradeOffPlot : public Plot {
    Q_OBJECT
public:
    /// The placeholder shows while there are no points.
    TradeOffPlot(const QString& name, const QString& explanation, QString placeholder);

    void setPoints(const QList<QPointF>& points, const QString& sizeTitle, const QString& qualityTitle,
                   std::optional<int> current);
    QPointF placeOf(int point) const { return positionOf(m_points[point]); }

signals:
    void pointChosen(int point);

protected:
    void paintOver(QPainter& painter) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    std::optional<int> pointAt(QPointF position) const;

    QString m_placeholder;
    QList<QPointF> m_points;
    std::optional<int> m_current;
};

} // namespace binpoint::ui
