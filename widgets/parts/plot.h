#pragma once

#include "widgets/parts/legend.h"

#include <QChartView>

class QAbstractAxis;
class QAbstractSeries;
class QLogValueAxis;
class QValueAxis;

namespace binpoint::ui {

struct Axis {
    double from = 0;
    double to = 1;
    QString title; ///< with the unit
    bool whole = false;
    bool logarithmic = false; ///< the vertical axis only

    /// Covers the values with a margin, and is never empty.
    static Axis around(double low, double high, const QString& title);
};

/// A chart in the window's style. Views that need more than lines and areas paint it in paintOver.
class Plot : public QChartView {
public:
    explicit Plot(const QString& name);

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

    Axis m_x;
    Axis m_y;
    QValueAxis* m_xAxis;
    QValueAxis* m_yAxis;
    QLogValueAxis* m_logAxis;
    LegendEntries m_legend;
};

} // namespace binpoint::ui
