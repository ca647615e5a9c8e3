#include "widgets/samples/output_plot.h"

#include "widgets/look/theme.h"

namespace binpoint::ui {
namespace {

constexpr std::size_t mostBars = 40;
constexpr std::size_t mostPoints = 1000;

QList<QPointF> bars(const std::vector<float>& values, double from, double to)
{
    QList<QPointF> outline;
    double x = 0;
    for (const float value : values) {
        outline << QPointF(x + from, 0) << QPointF(x + from, value) << QPointF(x + to, value) << QPointF(x + to, 0);
        ++x;
    }
    return outline;
}

/// A long list is thinned to the extremes of each stretch, which is all that a screen could show of it.
QList<QPointF> line(std::span<const float> values)
{
    const std::size_t stretch = (values.size() + mostPoints - 1) / mostPoints;
    QList<QPointF> points;
    for (std::size_t start = 0; start < values.size(); start += stretch) {
        const auto [low, high] = std::ranges::minmax(values.subspan(start, std::min(stretch, values.size() - start)));
        points << QPointF(static_cast<double>(start), low);
        if (high != low)
            points << QPointF(static_cast<double>(start), high);
    }
    return points;
}

} // namespace

OutputPlot::OutputPlot() : Plot(tr("Output plot")) {}

void OutputPlot::setValues(std::span<const float> reals, std::span<const float> fixed)
{
    m_reals.assign(reals.begin(), reals.end());
    m_fixed.assign(fixed.begin(), fixed.end());
    const bool few = reals.size() <= mostBars;
    const float low = std::min(std::ranges::min(reals), std::ranges::min(fixed));
    const float high = std::max(std::ranges::max(reals), std::ranges::max(fixed));
    reset({-0.5, static_cast<double>(reals.size()) - 0.5, tr("Element"), true},
          Axis::around(few ? std::min(low, 0.0F) : low, few ? std::max(high, 0.0F) : high, tr("Value")));

    const Colors colors = Colors::current();
    if (few) {
        addArea(bars(m_reals, -0.36, -0.02), colors.real);
        addArea(bars(m_fixed, 0.02, 0.36), colors.accent);
    } else {
        addLine(line(reals), colors.real, 3);
        addLine(line(fixed), colors.accent, 1);
    }
    addLegend(tr("Float"), colors.real);
    addLegend(tr("Fixed"), colors.accent);
}

QString OutputPlot::toolTipAt(QPointF position) const
{
    const int element = qRound(valueAt(position).x());
    if (element < 0 || element >= std::ssize(m_reals))
        return {};
    return tr("Element %1: float %2, fixed point %3").arg(element).arg(m_reals[element]).arg(m_fixed[element]);
}

} // namespace binpoint::ui
