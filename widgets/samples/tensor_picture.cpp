#include "widgets/samples/tensor_picture.h"

#include "widgets/look/theme.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>
#include <numeric>

namespace binpoint::ui {
namespace {

constexpr int mostTraces = 6;

/// [rows, columns, channels], with one row for what reads best as a trace.
Shape pictureShape(const Shape& tensor)
{
    const Shape shape = withoutOnes(tensor);
    if (shape.size() <= 1)
        return {1, static_cast<int>(elementCount(shape)), 1};
    if (shape.size() == 2)
        return shape[1] <= mostTraces && shape[0] > 2 * shape[1] ? Shape{1, shape[0], shape[1]}
                                                                 : Shape{shape[0], shape[1], 1};
    const int columns = shape[shape.size() - 2];
    return {static_cast<int>(elementCount(shape)) / columns / shape.back(), columns, shape.back()};
}

} // namespace

TensorPicture::TensorPicture(const QString& name)
{
    setAccessibleName(name);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void TensorPicture::setTensor(Array array, const QString& caption, float reach)
{
    m_array = {pictureShape(array.shape), std::move(array.values)};
    std::ranges::replace_if(
        m_array.values, [](float value) { return !std::isfinite(value); }, 0.0F);
    m_caption = caption;
    setAccessibleDescription(caption);
    m_low = std::ranges::min(m_array.values) < 0 ? -reach : 0;
    m_high = std::max(reach, m_low + 1e-30F);
    render();
}

void TensorPicture::setMarked(std::optional<int> element)
{
    m_marked = element;
    update();
}

QRectF TensorPicture::room() const
{
    return rect().adjusted(1, fontMetrics().height() + 4, -1, -1);
}

QRectF TensorPicture::imagePlace() const
{
    // A sliver, such as a spectrogram, is no photograph and reads better stretched.
    const QSizeF kept = QSizeF(m_image.size()).scaled(room().size(), Qt::KeepAspectRatio);
    const bool sliver = std::max(kept.width(), kept.height()) > 1.6 * std::min(kept.width(), kept.height());
    return {room().topLeft(), sliver && m_array.shape[2] == 1 ? room().size() : kept};
}

QPoint TensorPicture::pixelOf(int element) const
{
    const Shape& shape = m_array.shape;
    const int tile = element % shape[2];
    const int pixel = element / shape[2];
    return {tile % m_tilesAcross * (shape[1] + 1) + pixel % shape[1],
            tile / m_tilesAcross * (shape[0] + 1) + pixel / shape[1]};
}

void TensorPicture::render()
{
    update();
    m_image = {};
    const Shape& shape = m_array.shape;
    if (m_array.values.empty() || shape[0] == 1 || room().isEmpty())
        return;
    const int tiles = shape[2];
    const double wanted = std::sqrt(tiles * room().width() / room().height() * (shape[0] + 1) / (shape[1] + 1));
    m_tilesAcross = std::clamp(qRound(wanted), 1, tiles);
    m_image = QImage(m_tilesAcross * (shape[1] + 1) - 1,
                     (tiles + m_tilesAcross - 1) / m_tilesAcross * (shape[0] + 1) - 1, QImage::Format_ARGB32);
    m_image.fill(Qt::transparent);

    const Colors colors = Colors::current();
    const float reach = std::max(m_high, -m_low);
    for (int element = 0; element < std::ssize(m_array.values); ++element) {
        const float value = m_array.values[element];
        m_image.setPixel(pixelOf(element), mixed(colors.grid, value < 0 ? colors.warning : colors.accent,
                                                 std::sqrt(std::min(std::abs(value) / reach, 1.0F)))
                                               .rgb());
    }
}

std::optional<int> TensorPicture::elementAt(QPointF position) const
{
    const Shape& shape = m_array.shape;
    const QRectF place = m_image.isNull() ? room() : imagePlace();
    if (m_array.values.empty() || !place.contains(position))
        return std::nullopt;
    const QPointF inside = position - place.topLeft();
    if (m_image.isNull())
        return std::min(static_cast<int>(inside.x() / place.width() * shape[1]), shape[1] - 1) * shape[2];
    const int x = static_cast<int>(inside.x() / place.width() * m_image.width());
    const int y = static_cast<int>(inside.y() / place.height() * m_image.height());
    const int tile = y / (shape[0] + 1) * m_tilesAcross + x / (shape[1] + 1);
    const int pixel =
        std::min(y % (shape[0] + 1), shape[0] - 1) * shape[1] + std::min(x % (shape[1] + 1), shape[1] - 1);
    return tile < shape[2] ? std::optional(pixel * shape[2] + tile) : std::nullopt;
}

void TensorPicture::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setPen(Colors::current().muted);
    painter.drawText(rect(), Qt::AlignTop | Qt::TextSingleLine,
                     fontMetrics().elidedText(m_caption, Qt::ElideRight, width()));
    if (m_array.values.empty())
        return;
    if (m_image.isNull())
        return paintTrace(painter);

    const QRectF place = imagePlace();
    const QTransform zoom = QTransform::fromScale(place.width() / m_image.width(), place.height() / m_image.height());
    painter.setRenderHint(QPainter::SmoothPixmapTransform, std::min(zoom.m11(), zoom.m22()) * devicePixelRatio() < 2);
    painter.drawImage(place, m_image);
    if (m_marked) {
        painter.setPen(QPen(Colors::current().text, 1.5));
        painter.setRenderHint(QPainter::Antialiasing);
        painter.drawRect(
            zoom.mapRect(QRectF(pixelOf(*m_marked), QSizeF(1, 1))).translated(place.topLeft()).adjusted(-2, -2, 2, 2));
    }
}

void TensorPicture::paintTrace(QPainter& painter) const
{
    constexpr int mostBars = 128;
    const Colors colors = Colors::current();
    const QColor byChannel[mostTraces] = {colors.accent, colors.warning, colors.good,
                                          colors.bad,    colors.muted,   colors.text};
    const QRectF place = room();
    const int length = m_array.shape[1];
    const int channels = m_array.shape[2];
    const double width = place.width() / length;
    const auto yOf = [&](float value) {
        return place.bottom() - std::clamp((value - m_low) / (m_high - m_low), 0.0F, 1.0F) * place.height();
    };

    painter.fillRect(place, translucent(colors.grid, 0.5));
    painter.fillRect(QRectF(place.left(), yOf(0), place.width(), 1), colors.border);
    painter.setRenderHint(QPainter::Antialiasing);
    if (m_marked) {
        const int step = *m_marked / channels;
        painter.fillRect(QRectF(place.left() + step * width, place.top(), std::max(width, 2.0), place.height()),
                         translucent(colors.text, 0.18));
    }
    for (int channel = 0; channel < channels; ++channel) {
        QPolygonF points;
        for (int step = 0; step < length; ++step)
            points << QPointF(place.left() + (step + 0.5) * width, yOf(m_array.values[step * channels + channel]));
        if (channels > 1 || length > mostBars) {
            painter.setPen(QPen(byChannel[channel], 0));
            painter.drawPolyline(points);
            continue;
        }
        for (const QPointF& point : points)
            painter.fillRect(
                QRectF(QPointF(point.x() - width * 0.38, yOf(0)), point + QPointF(width * 0.38, 0)).normalized(),
                colors.accent);
    }
}

bool TensorPicture::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const std::optional<int> element = elementAt(help->pos());
    QToolTip::showText(
        help->globalPos(),
        element ? tr("Element %1: %2. Click to explain it.").arg(*element).arg(m_array.values[*element], 0, 'g', 5)
                : QString(),
        this);
    return true;
}

void TensorPicture::resizeEvent(QResizeEvent*)
{
    render();
}

void TensorPicture::mousePressEvent(QMouseEvent* event)
{
    if (const std::optional<int> element = elementAt(event->position()))
        emit elementChosen(*element);
}

} // namespace binpoint::ui
