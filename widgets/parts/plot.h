#pragma once

#include "model/charts/chart.h"
#include "widgets/parts/legend.h"

#include <QChartView>

class QAbstractAxis;
class QAbstractSeries;
class QLogValueAxis;
class QValueAxis;

namespace binpoint::ui {

QColor inkColor(Ink ink);

/// A chart in the window's style. Views that need more than lines and areas paint it in paintOver.
class Plot : public QChartView {
public:
    /// The explanation is the tooltip wherever toolTipAt has none.
    Plot(const QString& name, const QString& explanation);

    /// Replaces all that it shows. It leaves out series of points.
    void draw(const Chart& content);

    /// Removes all series and legend entries.
    void reset(const Axis& x, const Axis& y);
    void addLine(const QList<QPointF>& points, const QColor& color, double width = 1.5);
    /// Between the line and zero, or the bottom of a logarithmic axis.
    void addArea(const QList<QPointF>& points, const QColor& color);
    void addLegend(const QString& text, const QColor& color);

    QRectF area() const;
    /// Between values and places in the viewport, on linear axes.
    QPointF positionOf(QPointF value) const;
    QPointF valueAt(QPointF position) const;

    QSize sizeHint() const override { return {360, 180}; }
    QSize minimumSizeHint() const override { return {160, 110}; }

protected:
    virtual void paintOver(QPainter&) {}
    virtual QString toolTipAt(QPointF) const { return {}; }

    void drawForeground(QPainter* painter, const QRectF& rect) override;
    void resizeEvent(QResizeEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    void add(QAbstractSeries* series);
    void placeTicks();
    void paintNames(QPainter& painter) const;

    Axis m_x;
    Axis m_y;
    QValueAxis* m_xAxis;
    QValueAxis* m_yAxis;
    QLogValueAxis* m_logAxis;
    LegendEntries m_legend;
};

} // namespace binpoint::ui
