#include "model/charts/chart.h"

#include <QPolygonF>

#include <algorithm>
#include <cmath>
#include <span>

namespace binpoint {

Axis Axis::around(double low, double high, const QString& title)
{
    if (!std::isfinite(high - low))
        return {-1, 1, title};
    const double margin = std::max({(high - low) * 0.08, std::abs(high) * 0.002, high == low ? 0.5 : 1e-9});
    return {low - margin, high + margin, title};
}

Axis Axis::counting(qsizetype count, const QString& title, QStringList names)
{
    return {-0.5, static_cast<double>(std::max<qsizetype>(count, 1)) - 0.5, title, true, false, std::move(names)};
}

double Axis::tickInterval(double count) const
{
    const double least = std::max((to - from) / std::max(count, 2.0), whole ? 1.0 : 0.0);
    const double decade = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5})
        if (factor * decade >= least)
            return factor * decade;
    return 10 * decade;
}

std::vector<double> Axis::ticks(double count) const
{
    const double interval = tickInterval(count);
    std::vector<double> all;
    for (auto step = std::llround(std::ceil(from / interval)); static_cast<double>(step) * interval <= to; ++step)
        all.push_back(static_cast<double>(step) * interval);
    return all;
}

bool Chart::markUpright(double place)
{
    const bool inSight = place > x.from && place < x.to;
    if (inSight)
        series.push_back({{}, Ink::Guide, Series::Style::Line, {{place, y.from}, {place, y.to}}});
    return inSight;
}

QRectF extentOf(const std::vector<Series>& series)
{
    QPolygonF all;
    for (const Series& each : series)
        all << each.points;
    return all.boundingRect();
}

QList<QPointF> barOutline(const std::vector<double>& values, double from, double to)
{
    QList<QPointF> outline;
    double x = 0;
    for (const double value : values) {
        const double top = std::isfinite(value) ? value : 0;
        outline << QPointF(x + from, 0) << QPointF(x + from, top) << QPointF(x + to, top) << QPointF(x + to, 0);
        ++x;
    }
    return outline;
}

QList<QPointF> thinnedLine(const std::vector<double>& values)
{
    constexpr std::size_t mostPoints = 1000;
    const std::size_t stretch = (values.size() + mostPoints - 1) / mostPoints;
    QList<QPointF> points;
    for (std::size_t start = 0; start < values.size(); start += stretch) {
        const auto [low, high] =
            std::ranges::minmax(std::span(values).subspan(start, std::min(stretch, values.size() - start)));
        if (!std::isfinite(high - low))
            continue;
        points << QPointF(static_cast<double>(start), low);
        if (high != low)
            points << QPointF(static_cast<double>(start), high);
    }
    return points;
}

} // namespace binpoint
