#include "model/charts/score_charts.h"
#include "model/charts/task_charts.h"
#include "model/compose/builder.h"
#include "tests/support/suites.h"

#include <QTest>

using namespace binpoint;

class TestCharts : public QObject {
    Q_OBJECT

    /// A model with one output of that many elements, and results made by hand.
    struct Case {
        Case(int size, const std::vector<float>& inFloat, const std::vector<float>& inFixed)
        {
            Builder builder;
            builder.output("y", builder.input("x", {1, size}));
            graph = std::move(builder).finish();
            parts = {{{0, "y"}}, {"y"}, {std::vector(size, 0)}};
            samples.count = comparison.samples = static_cast<int>(inFloat.size()) / size;
            comparison.floatOutputs = {{{samples.count, size}, inFloat}};
            comparison.fixedOutputs = {{{samples.count, size}, inFixed}};
        }
        Evidence evidence() const { return {graph, parts, samples, comparison}; }

        Graph graph;
        OutputParts parts;
        Dataset samples;
        Comparison comparison;
    };

    static const Series& named(const Chart& chart, const char* name)
    {
        return chart.series.at(std::ranges::find(chart.series, QString(name), &Series::name) - chart.series.begin());
    }

    static double heightAt(const Series& series, double x)
    {
        return std::ranges::min(series.points, {}, [x](QPointF point) { return std::abs(point.x() - x); }).y();
    }

private slots:
    void regressionIsDrawnAgainstItsTargets()
    {
        Case two(2, {1, 10, 2, 20}, {1.5F, 11, 2, 18});
        two.samples.targets = {1, 12, 3, 21};
        const std::vector<Chart> charts = taskCharts(Task::Regression, two.evidence(), {0, 1});
        QCOMPARE(named(charts[0], "Fixed").points, (QList<QPointF>{{12, 11}, {21, 18}}));
        QCOMPARE(named(charts[1], "Float").points, (QList<QPointF>{{12, -2}, {21, -1}}));
        QCOMPARE(named(charts[1], "Fixed").samples, (std::vector{0, 1}));
    }

    void thinningKeepsTheWorstValue()
    {
        std::vector<float> inFixed(50'000, 1);
        inFixed[31'337] = 9;
        const Case many(1, std::vector<float>(inFixed.size(), 1), inFixed);
        const Series errors = named(taskCharts(Task::Signal, many.evidence(), {})[1], "Fixed");
        QVERIFY(errors.points.size() <= 2000 && errors.points.contains(QPointF(1, 8)));
    }

    void missesAndFalseAlarmsAreSharesOfTheirKind()
    {
        const Scores scores{
            {{0, 1, 1, false}, {1, 2, 6, false}, {2, 3, 3, false}, {3, 4, 4, false}, {4, 7, 2, true}, {5, 8, 8, true}},
            true};
        const Chart chart = thresholdChart(scores, "Score");
        QCOMPARE(heightAt(named(chart, "Misses"), 5), 50);
        QCOMPARE(heightAt(named(chart, "False alarms"), 5), 25);
        QCOMPARE(heightAt(named(chart, "Float"), 5), 0);
    }

    void callsAreDrawnInTheirOrder()
    {
        const Case calls(2, {3, 4, 0, 0}, {3, 5, 0, 2});
        QCOMPARE(timeCharts(calls.evidence(), {0, 1})[1].series[0].points, (QList<QPointF>{{0, 1}, {1, 2}}));
        QCOMPARE(named(timeCharts(calls.evidence(), {})[0], "Float").points[0].y(), std::sqrt(12.5));
    }

    void everyTaskSurvivesSamplesWithoutAResult()
    {
        const float none = std::numeric_limits<float>::quiet_NaN();
        Case broken(2, {none, none}, {0, 0});
        broken.samples.inputs = {{1, 2}};
        broken.comparison.undefinedSamples = broken.comparison.floatClasses = broken.comparison.fixedClasses = {0};
        for (int task = 0; task < std::ssize(taskNames.names); ++task)
            for (const Chart& chart : taskCharts(static_cast<Task>(task), broken.evidence(), {}))
                QVERIFY2(chart.x.from < chart.x.to && chart.y.from < chart.y.to, qPrintable(chart.name));
    }
};

BINPOINT_SUITE(TestCharts);
#include "test_charts.moc"
