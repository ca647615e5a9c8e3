#include "codegen/report/figures.h"

#include "codegen/report/html.h"

#include <algorithm>

namespace binpoint {
namespace {

class ChartWriter {
public:
    explicit ChartWriter(const Chart& chart) : m_chart(chart) {}

    std::string svg() &&
    {
        addAxes();
        for (const Series& series : m_chart.series)
            addSeries(series);
        addLegend();
        return html::svg(QRectF(0, 0, width, height), m_chart.name.toStdString(), m_content);
    }

private:
    static constexpr double width = 440;
    static constexpr double height = 200;
    static constexpr QRectF area{48, 22, width - 58, height - 58};

    static const char* classOf(Ink ink)
    {
        constexpr const char* classes[] = {"float", "fixed", "truth", "other-float", "other-fixed", "bad", "guide"};
        return classes[static_cast<int>(ink)];
    }

    QPointF place(QPointF value) const
    {
        const auto share = [](double at, const Axis& axis) { return std::clamp(axis.shareOf(at), 0.0, 1.0); };
        return {area.left() + share(value.x(), m_chart.x) * area.width(),
                area.bottom() - share(value.y(), m_chart.y) * area.height()};
    }

    void addText(QPointF at, const char* anchor, const QString& text)
    {
        m_content += fmt::format(R"(<text class="muted" x="{:.0f}" y="{:.0f}" text-anchor="{}">{}</text>)", at.x(),
                                 at.y(), anchor, html::escaped(text.toStdString()));
    }

    void addAxes()
    {
        constexpr double mostNames = 14;
        for (const double tick : m_chart.y.ticks(5)) {
            const double y = place({0, tick}).y();
            m_content += fmt::format(R"(<path class="grid" d="M{},{:.1f}H{}"/>)", area.left(), y, area.right());
            addText({area.left() - 5, y + 4}, "end", QString::number(tick));
        }
        const QStringList& names = m_chart.x.names;
        const std::vector<double> ticks = m_chart.x.ticks(names.empty() ? 7 : mostNames);
        const auto room =
            static_cast<int>(area.width() / letterWidth / std::max(static_cast<double>(ticks.size()), 1.0));
        for (const double tick : ticks) {
            const QString name = names.value(qRound(tick), QString::number(tick));
            addText({place({tick, 0}).x(), area.bottom() + 14}, "middle",
                    !names.empty() && name.size() > room ? name.left(room - 1) + u'…' : name);
        }
        addText({4, 11}, "start", m_chart.y.title);
        addText({area.right(), height - 5}, "end", m_chart.x.title);
    }

    void addSeries(const Series& series)
    {
        if (series.points.empty())
            return;
        const bool dots = series.style == Series::Style::Points;
        const bool filled = series.style == Series::Style::Area;
        QList<QPointF> points = series.points;
        if (filled)
            points << QPointF(series.points.back().x(), 0) << QPointF(series.points.front().x(), 0);
        std::string path;
        for (const QPointF& point : points)
            path += fmt::format("{}{:.1f},{:.1f}{}", dots || path.empty() ? "M" : " ", place(point).x(),
                                place(point).y(), dots ? "h0" : "");
        m_content += fmt::format("<path class=\"{} {}\" stroke-width=\"{}\" d=\"{}\"/>\n", filled ? "area" : "line",
                                 classOf(series.ink), series.lineWidth() + (dots ? 2 : 0), path);
    }

    void addLegend()
    {
        double left = 4;
        for (const Series& series : m_chart.series) {
            if (series.name.isEmpty())
                continue;
            m_content += fmt::format(R"(<path class="line {}" stroke-width="7" d="M{},{}h1"/>)", classOf(series.ink),
                                     left + 3, height - 9);
            addText({left + 11, height - 5}, "start", series.name);
            left += 20 + letterWidth * static_cast<double>(series.name.size());
        }
    }

    const Chart& m_chart;
    std::string m_content;
};

} // namespace

std::string chartSvg(const Chart& chart)
{
    return ChartWriter(chart).svg();
}

} // namespace binpoint
