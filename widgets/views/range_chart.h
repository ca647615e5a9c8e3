#pragma once

#include "widgets/state/workspace.h"

#include <QAbstractScrollArea>

namespace binpoint::ui {

/// One row for each tensor: its magnitudes on a log2 axis, under the band that its format can represent.
class RangeChart : public QAbstractScrollArea {
    Q_OBJECT
public:
    struct Row {
        NodeId node = 0;
        Tensor tensor = Tensor::Output;
        QString name;
        std::vector<std::uint64_t> octaves; ///< as in Histogram
        QFormat format;                     ///< for weights, that of the widest channel
        int finestFraction = 0;             ///< for weights, that of the finest channel
        QString formatText;
        bool pinned = false;
    };

    RangeChart();

    void setRows(std::vector<Row> rows);
    void showNode(std::optional<NodeId> node);

    /// On the viewport.
    QRectF bandOf(int row) const;
    double octaveWidth() const;

signals:
    void nodeChosen(binpoint::NodeId node);
    void formatMoved(binpoint::NodeId node, binpoint::ui::Tensor tensor, int places);

protected:
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    int rowHeight() const { return fontMetrics().height() + 9; }
    int axisHeight() const { return fontMetrics().height() + 12; }
    double plotLeft() const;
    double xOf(int octave) const { return plotLeft() + (octave - m_lowest) * octaveWidth(); }
    QRectF rowRect(int row) const;
    std::optional<int> rowAt(QPointF position) const;
    /// The octaves of the band's step and of its end, with any drag in progress.
    std::pair<int, int> bandOctaves(int row) const;
    void fitAxis();
    void fitScrollBar();
    void choose(int row);
    void movePoint(int places);
    void paintAxis(QPainter& painter) const;
    void paintRow(QPainter& painter, int row) const;

    std::vector<Row> m_rows;
    int m_lowest = -8;
    int m_highest = 8;
    int m_current = -1;
    std::optional<double> m_dragStart;
    int m_draggedPlaces = 0;
};

} // namespace binpoint::ui
