#pragma once

#include "model/program/qformat.h"
#include "widgets/parts/plot.h"

#include <optional>

namespace binpoint::ui {

/// Each channel's range of values, in front of what its format can hold.
class ChannelPlot : public Plot {
public:
    struct Channel {
        double low = 0;
        double high = 0;
        std::optional<QFormat> format;
    };

    ChannelPlot();
    void setChannels(std::vector<Channel> channels);

protected:
    void paintOver(QPainter& painter) override;
    QString toolTipAt(QPointF position) const override;

private:
    std::vector<Channel> m_channels;
};

} // namespace binpoint::ui
