#include "model/charts/histogram_chart.h"

#include "model/base/units.h"

#include <algorithm>
#include <cmath>

namespace binpoint {
namespace {

/// A histogram gathered into bars that are a power of two wide, so that every bar holds equally many levels of a
/// format.
class Bars {
public:
    Bars(const Axis& axis, double width)
        : m_width(width), m_first(std::ceil(axis.from / width + 0.5)),
          m_percent(static_cast<std::size_t>(std::max(std::floor(axis.to / width + 0.5) - m_first, 1.0)))
    {
    }

    /// Bars are centred on multiples of their width, as a format's levels are on the values that round to them.
    template <class Move>
    void add(const Histogram& histogram, Move move)
    {
        const auto total = static_cast<double>(std::max<std::uint64_t>(histogram.total(), 1));
        for (int bin = 0; bin < std::ssize(histogram.bins); ++bin) {
            const std::optional<double> value = move(histogram.binStart(bin) + histogram.binWidth() / 2);
            const double bar = value ? std::floor(*value / m_width + 0.5) - m_first : -1;
            if (bar >= 0 && bar < static_cast<double>(m_percent.size()))
                m_percent[static_cast<std::size_t>(bar)] += 100 * static_cast<double>(histogram.bins[bin]) / total;
        }
    }

    double tallest() const { return std::ranges::max(m_percent); }

    QList<QPointF> outline(const Axis& heights) const
    {
        QList<QPointF> points;
        for (std::size_t bar = 0; bar < m_percent.size(); ++bar) {
            const double start = (m_first + static_cast<double>(bar) - 0.5) * m_width;
            const double height = std::clamp(m_percent[bar], heights.from, heights.to);
            points << QPointF(start, height) << QPointF(start + m_width, height);
        }
        return points;
    }

private:
    double m_width;
    double m_first;
    std::vector<double> m_percent;
};

} // namespace

Axis Spread::valueAxis() const
{
    double low = std::min<double>(reals.min, 0);
    double high = std::max<double>(reals.max, 0);
    if (format) {
        const double reach = high == low ? format->highestReal() : 8 * std::max(-low, high);
        low = std::min(low, std::max(format->lowestReal(), -reach));
        high = std::max(high, std::min(format->highestReal(), reach));
    }
    return Axis::around(low, high, "Value");
}

Chart histogramChart(const Spread& spread, const Axis& values, bool logarithmic)
{
    constexpr double fewestBars = 40;
    constexpr double mostBars = 180;
    const Histogram& reals = spread.reals;
    const std::optional<QFormat>& format = spread.format;
    const auto total = static_cast<double>(std::max<std::uint64_t>(reals.total(), 1));
    const double barCount = std::clamp(3 * std::sqrt(total), fewestBars, mostBars);
    const double width =
        std::max(std::exp2(std::ceil(std::log2((values.to - values.from) / barCount))), reals.binWidth());

    Bars floats(values, width);
    Bars fixed = floats;
    Bars clipped = floats;
    floats.add(reals, [](double value) { return std::optional(value); });
    if (spread.rounded)
        fixed.add(*spread.rounded, [&](double value) { return std::optional(value - spread.rounded->binWidth() / 2); });
    else if (format)
        fixed.add(reals, [&](double value) { return std::optional(format->real(format->quantize(value))); });
    if (format)
        clipped.add(reals, [&](double value) {
            const bool fits = value >= format->lowestReal() - format->step() / 2 &&
                              value <= format->highestReal() + format->step() / 2;
            return fits ? std::nullopt : std::optional(value);
        });

    const double tallest = std::max({floats.tallest(), std::min(fixed.tallest(), 3 * floats.tallest()), 1e-3});
    Axis heights{0, tallest * 1.12, "Share of values (%)"};
    if (reals.zeros > 0)
        heights.title += QString(", besides %1 zeros")
                             .arg(QString::fromStdString(percentText(100 * static_cast<double>(reals.zeros) / total)));
    if (logarithmic)
        heights = {std::min(50 / total, tallest / 10), tallest * 2, heights.title, false, true};

    Chart chart{"Histogram",
                QString("Values from %1 to %2.").arg(reals.min, 0, 'g', 4).arg(reals.max, 0, 'g', 4),
                values,
                heights,
                {{"Float", Ink::Float, Series::Style::Area, floats.outline(heights)}}};
    if (format)
        chart.series.push_back({"Clipped", Ink::Bad, Series::Style::Area, clipped.outline(heights)});
    if (format || spread.rounded)
        chart.series.push_back({"Fixed", Ink::Fixed, Series::Style::Line, fixed.outline(heights)});
    return chart;
}

} // namespace binpoint
