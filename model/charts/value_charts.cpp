#include "model/charts/value_charts.h"

#include "model/analysis/decisions.h"

#include <numbers>
#include <numeric>
#include <set>

namespace binpoint {
namespace {

constexpr std::size_t mostPoints = 2000;

/// The places of the highest weights, which must not be missed, and an even share of all.
std::vector<std::size_t> placesToDraw(const std::vector<float>& weights)
{
    std::vector<std::size_t> places(weights.size());
    std::iota(places.begin(), places.end(), 0);
    if (places.size() <= mostPoints)
        return places;
    constexpr std::size_t highest = mostPoints / 10;
    std::ranges::nth_element(places, places.begin() + highest, std::greater{},
                             [&](std::size_t i) { return weights[i]; });
    places.resize(highest);
    // The golden ratio's steps fall in with no period of the elements.
    for (std::size_t i = highest; i < mostPoints; ++i)
        places.push_back(static_cast<std::size_t>(std::fmod(static_cast<double>(i) * std::numbers::phi, 1) *
                                                  static_cast<double>(weights.size())));
    return places;
}

Chart fitted(const QString& name, const QString& explanation, const QString& xTitle, const QString& yTitle,
             std::vector<Series> series)
{
    const QRectF extent = extentOf(series);
    return {name, explanation, Axis::around(extent.left(), extent.right(), xTitle),
            Axis::around(extent.top(), extent.bottom(), yTitle), std::move(series)};
}

bool hasTargets(const Evidence& evidence, const ChartSubject& subject)
{
    return subject.output == 0 && evidence.hasValueTargets();
}

/// A pair of lines for each class that leads at some time. None where those are too many to tell apart.
std::vector<Series> leadingScores(const Evidence& evidence, int output)
{
    constexpr std::size_t mostClasses = 12;
    std::set<std::ptrdiff_t> leaders;
    for (int window = 0; window < evidence.comparison.samples; ++window) {
        const Reals scores = SampleResult(evidence, window, output).inFloat;
        leaders.insert(std::ranges::max_element(scores) - scores.begin());
    }
    std::vector<Series> lines;
    for (const Ink ink : {Ink::Float, Ink::Fixed})
        for (const std::ptrdiff_t leader : leaders.size() <= mostClasses ? leaders : std::set<std::ptrdiff_t>()) {
            std::vector<double> scores;
            for (int window = 0; window < evidence.comparison.samples; ++window) {
                const SampleResult result(evidence, window, output);
                scores.push_back((ink == Ink::Float ? result.inFloat : result.inFixed)[leader]);
            }
            const QString name = leader != *leaders.begin() ? "" : ink == Ink::Float ? "Float" : "Fixed";
            lines.push_back({name, ink, Series::Style::Line, thinnedLine(scores)});
            if (ink == Ink::Fixed && leader < std::ssize(evidence.samples.classNames))
                lines.back().tag = QString::fromStdString(evidence.samples.classNames[leader]);
        }
    return lines;
}

void countInSeconds(Chart& chart, double secondsApart)
{
    for (Series& series : chart.series)
        for (QPointF& point : series.points)
            point.rx() *= secondsApart;
    chart.x = {0, chart.x.to * secondsApart, "Start of the window (s)"};
}

} // namespace

std::vector<Chart> valueCharts(const Evidence& evidence, const ChartSubject& subject)
{
    const bool hasTruth = hasTargets(evidence, subject);
    const std::vector<float>& inFloat = evidence.comparison.floatOutputs[subject.output].values;
    const std::vector<float>& inFixed = evidence.comparison.fixedOutputs[subject.output].values;
    const std::vector<float>& truth = hasTruth ? evidence.samples.targets : inFloat;
    const std::size_t size = inFloat.size() / evidence.comparison.samples;
    const std::size_t stride = subject.element ? size : 1;
    const std::size_t first = subject.element.value_or(0);

    std::vector<float> errors;
    for (std::size_t i = first; i < inFloat.size(); i += stride)
        errors.push_back(std::isfinite(inFloat[i]) ? std::abs(inFixed[i] - inFloat[i]) : -1);
    const std::vector<std::size_t> places = placesToDraw(errors);
    const auto cloud = [&](const char* name, Ink ink, const std::vector<float>& values, bool residual) {
        Series series{name, ink, Series::Style::Points};
        for (const std::size_t place : places) {
            const std::size_t i = first + place * stride;
            if (errors[place] < 0)
                continue;
            series.points << QPointF(truth[i], values[i] - (residual ? truth[i] : 0));
            series.samples.push_back(static_cast<int>(i / size));
        }
        return series;
    };
    const auto clouds = [&](bool residual) {
        std::vector series{cloud("Fixed", Ink::Fixed, inFixed, residual)};
        const QRectF extent = extentOf(series);
        const double slope = residual ? 0 : 1;
        if (hasTruth)
            series.insert(series.begin(), cloud("Float", Ink::Float, inFloat, residual));
        series.insert(series.begin(),
                      {{},
                       Ink::Guide,
                       Series::Style::Line,
                       {{extent.left(), slope * extent.left()}, {extent.right(), slope * extent.right()}}});
        return series;
    };
    const QString some =
        errors.size() > mostPoints
            ? QString(" Of %1 values it shows %2, with those where fixed point is furthest from float.")
                  .arg(errors.size())
                  .arg(mostPoints)
            : QString();
    if (!hasTruth)
        return {fitted("Fixed against float", "Each output value. On the line, fixed point equals float." + some,
                       "Float", "Fixed point", clouds(false)),
                fitted("Error against float",
                       "Fixed point less float. Rounding makes an even band, and clipping a tail at an end." + some,
                       "Float", "Fixed point − float", clouds(true))};
    return {fitted("Predicted against true", "Each prediction against its target. On the line, it is right." + some,
                   "True", "Predicted", clouds(false)),
            fitted("Residuals", "Each prediction less its target. Fixed point should cover float's points." + some,
                   "True", "Predicted − true", clouds(true))};
}

Chart sampleChart(const QString& name, const QString& unit, const QString& explanation,
                  const std::vector<double>& bySample)
{
    const double mean = std::accumulate(bySample.begin(), bySample.end(), 0.0) / static_cast<double>(bySample.size());
    std::vector<float> distances;
    for (const double value : bySample)
        distances.push_back(static_cast<float>(std::abs(value - mean)));
    Series series{{}, Ink::Fixed, Series::Style::Points};
    for (const std::size_t sample : placesToDraw(distances)) {
        series.points << QPointF(static_cast<double>(sample), bySample[sample]);
        series.samples.push_back(static_cast<int>(sample));
    }
    Chart chart = fitted(name, explanation, {}, unit, {series});
    chart.x = Axis::counting(std::ssize(bySample), "Sample");
    return chart;
}

std::vector<Chart> timeCharts(const Evidence& evidence, const ChartSubject& subject)
{
    const auto valueOf = [&](Reals values) {
        return subject.element      ? values[*subject.element]
               : values.size() == 1 ? values[0]
                                    : std::sqrt(dotProduct(values, values) / static_cast<double>(values.size()));
    };
    std::vector<double> inFloat;
    std::vector<double> inFixed;
    std::vector<double> truth;
    std::vector<double> errors;
    for (int call = 0; call < evidence.comparison.samples; ++call) {
        const SampleResult result(evidence, call, subject.output);
        std::vector<float> error(result.inFloat.size());
        std::ranges::transform(result.inFixed, result.inFloat, error.begin(), std::minus{});
        inFloat.push_back(valueOf(result.inFloat));
        inFixed.push_back(valueOf(result.inFixed));
        errors.push_back(valueOf(error));
        if (hasTargets(evidence, subject))
            truth.push_back(valueOf(result.targets));
    }
    const QString unit = subject.element || evidence.parts.partOf[subject.output].size() == 1 ? "" : " (RMS)";
    std::vector<Series> values{{"Float", Ink::Float, Series::Style::Line, thinnedLine(inFloat)},
                               {"Fixed", Ink::Fixed, Series::Style::Line, thinnedLine(inFixed)}};
    if (!truth.empty())
        values.insert(values.begin(), {"True", Ink::Truth, Series::Style::Line, thinnedLine(truth)});
    std::vector charts{
        fitted("Output over time", "The output at each call, with the state carried from one to the next.", {},
               "Output" + unit, values),
        fitted("Error over time", "Fixed point less float. An error that grows with time comes from the state.", {},
               "Error" + unit, {{{}, Ink::Bad, Series::Style::Line, thinnedLine(errors)}})};
    const Dataset& samples = evidence.samples;
    if (samples.isSequence && !unit.isEmpty() && !samples.classNames.empty() && truth.empty())
        if (std::vector<Series> scores = leadingScores(evidence, subject.output); !scores.empty())
            charts[0] = fitted("Scores over time",
                               "The score of each class that leads at some time. Choose an element to see one alone.",
                               {}, "Score", std::move(scores));
    for (Chart& chart : charts) {
        chart.x = Axis::counting(evidence.comparison.samples, samples.isSequence ? "Window" : "Call");
        if (samples.secondsApart > 0)
            countInSeconds(chart, samples.secondsApart);
    }
    return charts;
}

} // namespace binpoint
