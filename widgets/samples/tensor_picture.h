#pragma once

#include "model/graph/graph.h"

#include <QImage>
#include <QWidget>

#include <span>

namespace binpoint::ui {

/// A tensor at a glance: a picture, a heat map with one tile for each channel, or a trace.
class TensorPicture : public QWidget {
    Q_OBJECT
public:
    explicit TensorPicture(const QString& name);

    /// Channels are the last axis. Colours run from -reach to reach; without one, over the values' own range.
    void setTensor(Array array, const QString& caption, std::optional<float> reach = {});
    /// One sample of a model input, in the model's own layout: grey or colour where it could be a picture.
    void setInput(const Graph& graph, int input, std::span<const float> values, const QString& caption);
    void clear();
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
    bool m_photo = false; ///< the channels are grey, or red, green and blue
    float m_low = 0;
    float m_high = 1;
    int m_tilesAcross = 1;
    QImage m_image;
    std::optional<int> m_marked;
};

} // namespace binpoint::ui
