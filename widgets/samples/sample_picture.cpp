#include "widgets/samples/sample_picture.h"

#include "widgets/look/text.h"
#include "widgets/look/theme.h"
#include "widgets/samples/sample_image.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace binpoint::ui {
namespace {

constexpr int mostLanes = 12;

QFont axisFont()
{
    return scaledFont(0.8);
}

Axis reversed(Axis axis)
{
    std::swap(axis.from, axis.to);
    return axis;
}

std::vector<double> ticksAlong(const Axis& axis, double count)
{
    return (axis.from < axis.to ? axis : reversed(axis)).ticks(count);
}

} // namespace

SamplePicture::SamplePicture(const QString& name)
{
    setAccessibleName(name);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void SamplePicture::setCaption(const QString& caption)
{
    m_caption = caption;
    setAccessibleDescription(caption);
    update();
}

void SamplePicture::clear()
{
    m_array = {};
    m_image = {};
    m_describe = {};
    setCaption({});
}

void SamplePicture::setImage(QImage image, const QString& caption, std::function<QString(int)> describe)
{
    clear();
    m_look = Look::Picture;
    m_image = std::move(image);
    m_describe = std::move(describe);
    m_x = Axis::counting(m_image.width(), tr("Column"));
    m_y = reversed(Axis::counting(m_image.height(), {}));
    setCaption(caption);
}

void SamplePicture::setValues(const Graph& graph, const Port& port, std::span<const float> values,
                              const QString& caption, std::optional<Look> look, const QStringList& names)
{
    Array planes = asPlanes(graph, port, values);
    m_isPlane = planes.shape[1] > 1 && planes.shape[2] == 1;
    const Look chosen = m_isPlane && look ? *look : likeliestLook(planes);
    // Time is the longer axis of traces. PyTorch's spectrograms, which have their channel first, have it last.
    const bool timeIsLast = chosen == Look::Traces
                                ? planes.shape[1] > planes.shape[0]
                                : chosen == Look::Spectrogram && port.channelAxis == 1 && graph[port.node].rank() == 4;
    if (timeIsLast)
        planes = transposed(planes, {1, 0, 2});
    const int length = planes.shape[0];
    const int channels = planes.shape[1];

    if (chosen == Look::Picture) {
        const bool showsAll = planes.shape[2] == 1 || planes.shape[2] == 3 || planes.shape[2] == 4;
        setImage(pictureImage(planes), showsAll ? caption : tr("%1, channel 0 of %2").arg(caption).arg(planes.shape[2]),
                 {});
    } else {
        clear();
        const auto [low, high] = std::ranges::minmax(planes.values);
        m_x = Axis::counting(length, chosen == Look::Bars || channels == 1 ? tr("Element") : tr("Step"));
        m_y = chosen == Look::Spectrogram ? Axis::counting(channels, {})
              : channels > 1              ? reversed(Axis::counting(std::min(channels, mostLanes), {}))
                                          : Axis::around(std::min(low, 0.0F), std::max(high, 0.0F), {});
        if (chosen == Look::Spectrogram)
            m_image = spectrogramImage(planes);
        setCaption(caption + (chosen == Look::Spectrogram ? tr(", by band")
                              : channels > 1              ? tr(", by channel")
                                                          : QString()));
    }
    m_look = chosen;
    m_names = names.size() == (chosen == Look::Bars ? length : channels) ? names : QStringList();
    m_array = std::move(planes);
}

QRectF SamplePicture::plotArea() const
{
    const QFontMetrics metrics(axisFont());
    int left = 0;
    for (const double tick : ticksAlong(m_y, 4))
        left = std::max(left, metrics.horizontalAdvance(QString::number(tick, 'g', 4)));
    const QRectF room = rect().adjusted(left + 6, fontMetrics().height() + 6, -4, -2 * metrics.height() - 2);
    const bool keepsShape = m_look == Look::Picture && std::min(m_image.width(), m_image.height()) > 1;
    return keepsShape ? QRectF(room.topLeft(), QSizeF(m_image.size()).scaled(room.size(), Qt::KeepAspectRatio)) : room;
}

void SamplePicture::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setPen(Colors::current().muted);
    painter.drawText(rect(), Qt::AlignTop | Qt::TextSingleLine,
                     fontMetrics().elidedText(m_caption, Qt::ElideRight, width()));
    const QRectF area = plotArea();
    if ((!isImage() && m_array.values.empty()) || area.isEmpty())
        return;
    painter.setFont(axisFont());
    paintAxes(painter, area);
    if (isImage()) {
        const double zoom = std::min(area.width() / m_image.width(), area.height() / m_image.height());
        painter.setRenderHint(QPainter::SmoothPixmapTransform, zoom * devicePixelRatio() < 1 && !m_describe);
        painter.drawImage(area, m_image);
        return;
    }
    painter.fillRect(area, translucent(Colors::current().grid, 0.5));
    painter.setRenderHint(QPainter::Antialiasing);
    m_look == Look::Bars ? paintBars(painter, area) : paintTraces(painter, area);
}

void SamplePicture::paintAxes(QPainter& painter, const QRectF& area) const
{
    const double line = painter.fontMetrics().height();
    const int plain = Qt::TextDontClip | Qt::TextSingleLine;
    for (const double tick : ticksAlong(m_x, area.width() / (3 * line))) {
        const double x = area.left() + m_x.shareOf(tick) * area.width();
        painter.drawLine(QPointF(x, area.bottom()), QPointF(x, area.bottom() + 2));
        painter.drawText(QRectF(std::min(x, width() - line), area.bottom() + 2, 0, line), plain | Qt::AlignHCenter,
                         QString::number(tick));
    }
    painter.drawText(QRectF(area.left(), area.bottom() + 1 + line, area.width(), line), plain | Qt::AlignRight,
                     m_x.title);
    const bool hasLanes = m_look == Look::Traces && m_y.whole;
    for (const double tick : ticksAlong(m_y, hasLanes ? area.height() / line : 4)) {
        const double y = area.bottom() - m_y.shareOf(tick) * area.height();
        painter.drawLine(QPointF(area.left() - 2, y), QPointF(area.left(), y));
        painter.drawText(QRectF(0, y, area.left() - 4, 0), plain | Qt::AlignRight | Qt::AlignVCenter,
                         QString::number(tick, 'g', 4));
    }
}

void SamplePicture::paintTraces(QPainter& painter, const QRectF& area) const
{
    const Colors colors = Colors::current();
    const int channels = m_array.shape[1];
    const int lanes = std::min(channels, mostLanes);
    for (int channel = 0; channel < lanes; ++channel) {
        std::vector<double> values;
        for (std::size_t i = channel; i < m_array.values.size(); i += channels)
            values.push_back(m_array.values[i]);
        const auto [low, high] = std::ranges::minmax(values);
        const Axis own = channels == 1 ? m_y : Axis::around(low, high, {}); // channels have their own units
        const QRectF lane(area.left(), area.top() + area.height() * channel / lanes, area.width(),
                          area.height() / lanes);
        QPolygonF points;
        for (const QPointF& point : thinnedLine(values))
            points << QPointF(lane.left() + m_x.shareOf(point.x()) * lane.width(),
                              lane.bottom() - own.shareOf(point.y()) * lane.height());
        painter.setPen(QPen(colors.accent, 1));
        painter.drawPolyline(points);
        if (channel > 0)
            painter.fillRect(QRectF(lane.topLeft(), QSizeF(lane.width(), 1)), colors.border);
        painter.setPen(colors.text);
        painter.drawText(lane.adjusted(3, 0, 0, 0), Qt::AlignTop | Qt::TextSingleLine, m_names.value(channel));
    }
}

void SamplePicture::paintBars(QPainter& painter, const QRectF& area) const
{
    QPolygonF outline;
    for (const QPointF& point : barOutline({m_array.values.begin(), m_array.values.end()}, -0.38, 0.38))
        outline << QPointF(area.left() + m_x.shareOf(point.x()) * area.width(),
                           area.bottom() - m_y.shareOf(point.y()) * area.height());
    painter.setPen(QPen(Colors::current().accent, 0));
    painter.setBrush(Colors::current().accent);
    painter.drawPolygon(outline);
}

QString SamplePicture::valueText(QPointF position) const
{
    const QRectF area = plotArea();
    if (m_caption.isEmpty() || !area.adjusted(0.5, 0.5, -0.5, -0.5).contains(position))
        return m_caption;
    const int x = qRound(m_x.valueAt((position.x() - area.left()) / area.width()));
    const int y = m_y.whole ? qRound(m_y.valueAt((area.bottom() - position.y()) / area.height())) : 0;
    if (m_look == Look::Picture) {
        const int pixel = y * m_image.width() + x;
        QStringList values;
        for (int channel = 0; !m_describe && channel < std::min(m_array.shape[2], 4); ++channel)
            values << QString::number(m_array.values[pixel * m_array.shape[2] + channel], 'g', 4);
        return tr("Row %1, column %2: %3").arg(y).arg(x).arg(m_describe ? m_describe(pixel) : values.join(", "));
    }
    const QString value = QString::number(m_array.values[x * m_array.shape[1] + y], 'g', 5);
    if (m_array.shape[1] == 1)
        return (m_look == Look::Bars && !m_names.empty() ? m_names[x] : tr("Element %1").arg(x)) + ": " + value;
    const QString lane = (m_look == Look::Spectrogram ? tr("band %1") : tr("channel %1")).arg(y);
    return tr("Step %1, %2: %3").arg(QString::number(x), m_names.value(y, lane), value);
}

bool SamplePicture::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QToolTip::showText(help->globalPos(), plainToolTip(valueText(help->pos())), this);
    return true;
}

} // namespace binpoint::ui
