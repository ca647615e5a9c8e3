#include "model/charts/score_charts.h"

namespace binpoint {
namespace {

/// The scores of one kind of case, in rising order.
class SortedScores {
public:
    SortedScores(const Scores& scores, double ScoredCase::*score, bool truth)
    {
        for (const ScoredCase& each : scores.cases)
            if (each.truth == truth)
                m_scores.push_back(each.*score);
        std::ranges::sort(m_scores);
    }

    double count() const { return static_cast<double>(m_scores.size()); }
    double below(double limit) const
    {
        return static_cast<double>(std::ranges::lower_bound(m_scores, limit) - m_scores.begin());
    }

private:
    std::vector<double> m_scores;
};

/// Covers the scores, but for a few far outliers that would squeeze all others into a corner.
Axis scoreAxis(const Scores& scores, const QString& title)
{
    double low = unbounded;
    double high = -low;
    for (const bool truth : {false, true}) {
        std::vector<double> values;
        for (const ScoredCase& each : scores.cases)
            if (each.truth == truth)
                values.insert(values.end(), {each.inFloat, each.inFixed});
        if (values.empty())
            continue;
        std::ranges::sort(values);
        const auto at = [&](double share) {
            return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
        };
        // Low scores of absent cases matter least, and a detector's logits have a long tail of them.
        low = std::min(low, std::max(values.front(), at(0.25) - 3 * (at(0.75) - at(0.25))));
        high = std::max(high, std::min(values.back(), at(0.99) + (at(0.99) - at(0.01)) / 2));
    }
    return Axis::around(low, high, title);
}

double placeOn(const Axis& axis, int step, int steps)
{
    return axis.from + (axis.to - axis.from) * step / steps;
}

Axis heightsOf(const std::vector<Series>& series, const QString& title)
{
    return {0, std::max(extentOf(series).bottom(), 1.0) * 1.1, title};
}

} // namespace

Chart thresholdChart(const Scores& scores, const QString& scoreTitle)
{
    constexpr int steps = 200;
    const Axis thresholds = scoreAxis(scores, "Threshold on the " + scoreTitle.toLower());
    const auto curve = [&](const char* name, Ink ink, double ScoredCase::*score, bool truth) {
        const SortedScores sorted(scores, score, truth);
        Series series{name, ink};
        for (int step = 0; step <= steps; ++step) {
            const double threshold = placeOn(thresholds, step, steps);
            const double wrong = truth ? sorted.below(threshold) : sorted.count() - sorted.below(threshold);
            series.points << QPointF(threshold, 100 * wrong / std::max(sorted.count(), 1.0));
        }
        return series;
    };
    const auto positives = std::ranges::count_if(scores.cases, &ScoredCase::truth);
    std::vector series{curve("Float", Ink::Float, &ScoredCase::inFloat, true),
                       curve("", Ink::Float, &ScoredCase::inFloat, false),
                       curve("Misses", Ink::Fixed, &ScoredCase::inFixed, true),
                       curve("False alarms", Ink::OtherFixed, &ScoredCase::inFixed, false)};
    return {
        "Misses and false alarms",
        QString("At each threshold, the share of the %1 cases to find that fixed point misses, and of the %2 others "
                "that raise an alarm. Float's curves lie under them.%3")
            .arg(positives)
            .arg(std::ssize(scores.cases) - positives)
            .arg(scores.hasTruth ? "" : " There are no labels, so the cases to find are those that float finds."),
        thresholds, heightsOf(series, "Wrong (%)"), series};
}

Chart distributionChart(const Scores& scores, const QString& scoreTitle, const QString& no, const QString& yes)
{
    const int bars = std::clamp(static_cast<int>(2 * std::sqrt(scores.cases.size())), 16, 60);
    const Axis values = scoreAxis(scores, scoreTitle);
    std::vector<Series> series;
    const auto add = [&](const QString& name, Ink ink, Series::Style style, double ScoredCase::*score, bool truth) {
        const SortedScores sorted(scores, score, truth);
        if (sorted.count() == 0)
            return;
        Series& outline = series.emplace_back(Series{name, ink, style});
        for (int bar = 0; bar < bars; ++bar) {
            const double from = placeOn(values, bar, bars);
            const double to = placeOn(values, bar + 1, bars);
            const double count =
                (bar + 1 < bars ? sorted.below(to) : sorted.count()) - (bar > 0 ? sorted.below(from) : 0);
            outline.points << QPointF(from, 100 * count / sorted.count()) << QPointF(to, 100 * count / sorted.count());
        }
    };
    add("Float", Ink::Float, Series::Style::Area, &ScoredCase::inFloat, false);
    add({}, Ink::OtherFloat, Series::Style::Area, &ScoredCase::inFloat, true);
    add(no, Ink::Fixed, Series::Style::Line, &ScoredCase::inFixed, false);
    add(yes, Ink::OtherFixed, Series::Style::Line, &ScoredCase::inFixed, true);
    return {"Score distribution",
            "How the scores of each kind of case are spread: in float as an area, and in fixed point as a line. The "
            "outermost bars include all that lies beyond them.",
            values, heightsOf(series, "Share (%)"), series};
}

Chart withThreshold(Chart chart, double threshold)
{
    if (chart.markUpright(threshold))
        chart.explanation += QString(" The upright line is the threshold, %1.").arg(threshold);
    return chart;
}

} // namespace binpoint
