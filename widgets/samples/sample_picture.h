#pragma once

#include "model/charts/chart.h"
#include "model/graph/graph.h"

#include <QImage>
#include <QWidget>

#include <span>

namespace binpoint::ui {

/// One sample as what it is, with its axes.
class SamplePicture : public QWidget {
    Q_OBJECT
public:
    enum class Look { Picture, Traces, Spectrogram, Bars };

    explicit SamplePicture(const QString& name);

    /// The values of a model's input or output, in the model's own layout. Without a look, it takes the likeliest.
    /// The names are those of a table's columns.
    void setValues(const Graph& graph, const Port& port, std::span<const float> values, const QString& caption,
                   std::optional<Look> look = {}, const QStringList& names = {});
    /// `describe` gives the tooltip for a pixel, counted row by row.
    void setImage(QImage image, const QString& caption, std::function<QString(int pixel)> describe);
    void clear();

    Look look() const { return m_look; }
    const QImage& image() const { return m_image; }
    /// Whether its values have two axes, so that each look makes sense.
    bool isPlane() const { return m_isPlane; }

    QSize sizeHint() const override { return {150, 150}; }
    QSize minimumSizeHint() const override { return {60, 60}; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    bool isImage() const { return !m_image.isNull(); }
    void setCaption(const QString& caption);
    QRectF plotArea() const;
    QString valueText(QPointF position) const;
    void paintAxes(QPainter& painter, const QRectF& area) const;
    void paintTraces(QPainter& painter, const QRectF& area) const;
    void paintBars(QPainter& painter, const QRectF& area) const;

    QString m_caption;
    Look m_look = Look::Picture;
    bool m_isPlane = false;
    Array m_array; ///< [rows, columns, channels] for a picture, else [steps, channels, 1]
    QStringList m_names;
    QImage m_image;
    Axis m_x;
    Axis m_y; ///< from the bottom to the top
    std::function<QString(int)> m_describe;
};

} // namespace binpoint::ui
