#pragma once

#include "model/quant/histogram.h"
#include "widgets/parts/plot.h"

#include <optional>

namespace binpoint::ui {

/// A tensor's float histogram with the fixed-point one over it, and the format's range as a band whose ends drag.
class HistogramPlot : public Plot {
    Q_OBJECT
public:
    struct Content {
        Histogram reals;
        std::optional<QFormat> format;
        std::optional<Histogram> rounded; ///< where rounding the reals to that one format would not give it
    };

    HistogramPlot();

    void setContent(Content content, bool logarithmic);
    /// Where the band's upper end is, on the viewport.
    QPointF handle() const;

signals:
    void formatDragged(binpoint::QFormat format);

protected:
    void paintOver(QPainter& painter) override;
    QString toolTipAt(QPointF position) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    std::optional<QFormat> shownFormat() const { return m_dragged ? m_dragged : m_content.format; }
    QRectF band() const;
    bool isOnHandle(QPointF position) const;
    void redraw();

    Content m_content;
    bool m_logarithmic = false;
    Axis m_values;
    std::optional<QFormat> m_dragged;
};

} // namespace binpoint::ui
