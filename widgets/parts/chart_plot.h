#pragma once

#include "widgets/parts/plot.h"

namespace binpoint::ui {

/// Draws a Chart, whose points lead to their samples.
class ChartPlot : public Plot {
    Q_OBJECT
public:
    ChartPlot();

    void setContent(Chart content);
    const Chart& content() const { return m_content; }
    void setMarkedSample(int sample);

signals:
    void sampleChosen(int sample);

protected:
    void paintOver(QPainter& painter) override;
    QString toolTipAt(QPointF position) const override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    /// The nearest point within reach, and its sample.
    std::optional<std::pair<QPointF, int>> pointAt(QPointF position) const;

    Chart m_content;
    int m_marked = -1;
};

} // namespace binpoint::ui
