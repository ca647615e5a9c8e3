#pragma once

#include "model/charts/histogram_chart.h"
#include "widgets/parts/plot.h"

#include <optional>

namespace binpoint::ui {

/// A tensor's float histogram with the fixed-point one over it, and the format's range as a band whose ends drag.
class HistogramPlot : public Plot {
    Q_OBJECT
public:
    HistogramPlot();

    void setContent(Spread content, bool logarithmic);
    const Spread& content() const { return m_content; }
    /// Shows another format for the moment, with a line about it; or with none, the content's again.
    void preview(std::optional<QFormat> format, const QString& note = {});
    std::optional<QFormat> shownFormat() const
    {
        return m_dragged ? m_dragged : m_previewed ? m_previewed : m_content.format;
    }
    const QString& note() const { return m_note; }
    /// Where the band's upper end is, on the viewport.
    QPointF handle() const;

signals:
    void pointDragged(int places);

protected:
    void paintOver(QPainter& painter) override;
    QString toolTipAt(QPointF position) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    QRectF band() const;
    bool isOnHandle(QPointF position) const;
    void redraw();

    Spread m_content;
    bool m_logarithmic = false;
    Axis m_values;
    std::optional<QFormat> m_dragged;
    std::optional<QFormat> m_previewed;
    QString m_note;
};

} // namespace binpoint::ui
