#include "widgets/layer/channel_plot.h"

#include "widgets/look/text.h"
#include "widgets/look/theme.h"

namespace binpoint::ui {

ChannelPlot::ChannelPlot()
    : Plot(tr("Channel ranges"), tr("Each channel's lowest and highest value, before what its format can hold."))
{
}

void ChannelPlot::setChannels(std::vector<Channel> channels)
{
    m_channels = std::move(channels);
    double low = 0;
    double high = 0;
    for (const Channel& channel : m_channels) {
        low = std::min({low, channel.low, channel.format ? channel.format->lowestReal() : 0});
        high = std::max({high, channel.high, channel.format ? channel.format->highestReal() : 0});
    }
    const Colors colors = Colors::current();
    reset(Axis::counting(std::ssize(m_channels), tr("Channel")), Axis::around(low, high, tr("Value")));
    addLegend(tr("Float"), colors.real);
    if (!m_channels.empty() && m_channels.front().format) {
        addLegend(tr("Format's range"), translucent(colors.accent, 0.25));
        addLegend(tr("Clipped"), colors.bad);
    }
}

void ChannelPlot::paintOver(QPainter& painter)
{
    const Colors colors = Colors::current();
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (std::size_t index = 0; index < m_channels.size(); ++index) {
        const auto fill = [&](double low, double high, double width, const QColor& color) {
            const auto centre = static_cast<double>(index);
            const QRectF bar(positionOf({centre - width / 2, high}), positionOf({centre + width / 2, low}));
            if (high >= low)
                painter.fillRect(QRectF(bar.topLeft(), bar.size().expandedTo({width < 1 ? 1.0 : 0.0, 1})), color);
        };
        const auto& [low, high, format] = m_channels[index];
        if (format)
            fill(format->lowestReal(), format->highestReal(), 1, translucent(colors.accent, 0.12));
        fill(low, high, 0.6, colors.real);
        if (format && high > format->highestReal())
            fill(std::max(low, format->highestReal()), high, 0.6, colors.bad);
        if (format && low < format->lowestReal())
            fill(low, std::min(high, format->lowestReal()), 0.6, colors.bad);
    }
}

QString ChannelPlot::toolTipAt(QPointF position) const
{
    const int index = qRound(valueAt(position).x());
    if (index < 0 || index >= std::ssize(m_channels))
        return {};
    const auto& [low, high, format] = m_channels[index];
    return tr("Channel %1: %2 to %3").arg(index).arg(low, 0, 'g', 4).arg(high, 0, 'g', 4) +
           (format ? toQt(", " + format->label()) : QString());
}

} // namespace binpoint::ui
