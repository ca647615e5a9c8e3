#include "widgets/samples/output_plot.h"

namespace binpoint::ui {

OutputPlot::OutputPlot() : Plot(tr("Output plot"), {}) {}

void OutputPlot::setValues(std::span<const float> reals, std::span<const float> fixed, std::span<const float> truth,
                           const QStringList& names)
{
    constexpr std::size_t mostBars = 40;
    m_reals.assign(reals.begin(), reals.end());
    m_fixed.assign(fixed.begin(), fixed.end());
    m_names = names;
    std::vector<Series> series;
    const double width = truth.empty() ? 0.36 : 0.26;
    double from = truth.empty() ? -width : -1.5 * width;
    const auto add = [&](const QString& name, Ink ink, const std::vector<double>& values) {
        series.push_back(values.size() <= mostBars ? Series{name, ink, Series::Style::Area,
                                                            barOutline(values, from + 0.01, from + width - 0.01)}
                                                   : Series{name, ink, Series::Style::Line, thinnedLine(values)});
        from += width;
    };
    if (!truth.empty())
        add(tr("True"), Ink::Truth, {truth.begin(), truth.end()});
    add(tr("Float"), Ink::Float, m_reals);
    add(tr("Fixed"), Ink::Fixed, m_fixed);
    const QRectF extent = extentOf(series);
    draw({{},
          tr("The selected sample's output, in float and in fixed point."),
          Axis::counting(std::ssize(reals), names.empty() ? tr("Element") : tr("Class"), names),
          Axis::around(extent.top(), extent.bottom(), tr("Value")),
          series});
}

QString OutputPlot::toolTipAt(QPointF position) const
{
    const int element = qRound(valueAt(position).x());
    if (element < 0 || element >= std::ssize(m_reals))
        return {};
    return tr("%1: float %2, fixed point %3")
        .arg(m_names.value(element, tr("Element %1").arg(element)), QString::number(m_reals[element]),
             QString::number(m_fixed[element]));
}

} // namespace binpoint::ui
