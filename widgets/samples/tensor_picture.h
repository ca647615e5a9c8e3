#pragma once

#include "model/graph/shape.h"

#include <QImage>
#include <QWidget>

#include <optional>

namespace binpoint::ui {

/// A tensor at a glance: a heat map with one tile for each channel, or a trace.
class TensorPicture : public QWidget {
    Q_OBJECT
public:
    explicit TensorPicture(const QString& name);

    /// Channels are the last axis. Colours run from -reach to reach.
    void setTensor(Array array, const QString& caption, float reach);
    void setMarked(std::optional<int> element);

    QSize sizeHint() const override { return {120, 120}; }
    QSize minimumSizeHint() const override { return {48, 48}; }

signals:
    void elementChosen(int element);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QRectF room() const;
    QRectF imagePlace() const;
    QPoint pixelOf(int element) const;
    std::optional<int> elementAt(QPointF position) const;
    void render();
    void paintTrace(QPainter& painter) const;

    Array m_array; ///< [rows, columns, channels]; a trace has one row
    QString m_caption;
    float m_low = 0;
    float m_high = 1;
    int m_tilesAcross = 1;
    QImage m_image;
    std::optional<int> m_marked;
};

} // namespace binpoint::ui
