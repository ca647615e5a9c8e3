#include "model/analysis/assessment.h"
#include "model/calibrate/measure.h"
#include "model/compose/builder.h"
#include "tests/support/suites.h"

using namespace binpoint;

namespace {

/// The results of a model whose output is a curve of its input, stated by hand.
struct Results {
    Shape shape;
    std::vector<float> inFloat;
    std::vector<float> inFixed;
    std::vector<float> targets;
    std::vector<int> labels;
    Curve curve;

    Assessment assessed(std::optional<Task> task) const
    {
        Builder builder;
        builder.output("y", builder.add(op::Unary{curve}, {builder.input("x", shape)}));
        const auto graph = std::make_shared<const Graph>(std::move(builder).finish());
        const int count = static_cast<int>(std::ssize(inFloat) / elementCount(shape));
        const Dataset samples{
            .count = count, .inputs = {std::vector<float>(inFloat.size())}, .labels = labels, .targets = targets};
        Comparison comparison{.samples = count, .beforeSoftmaxDb = {std::nullopt}};
        comparison.floatOutputs = {{{}, inFloat}};
        comparison.fixedOutputs = {{{}, inFixed}};
        return assess({*graph, outputParts(*graph, measureTensors(graph, samples, {})), samples, comparison}, task);
    }
};

} // namespace

class TestMeasures : public QObject {
    Q_OBJECT

private slots:
    void aRegressionHasItsRootMeanSquareAndLargestError()
    {
        const Assessment found = Results{{1, 2}, {1, 2, 3, 4}, {1, 2, 3, 8}, {1.5, 2.5, 3.5, 4.5}}.assessed({});
        QCOMPARE(found.task, Task::Regression);
        QCOMPARE(found.measure.inFloat, 0.5);
        QCOMPARE(found.measure.inFixed, std::sqrt(13.0 / 4));
        QCOMPARE(found.fidelity.maxError(), 4);
        QVERIFY(!found.agreementTitle());
    }

    void labelsThatCombineHaveTheirF1()
    {
        // Fixed point has 2 hits, 1 miss and 1 false alarm.
        const Assessment found = Results{
            {1, 3},
            {0.9F, 0.8F, 0.1F, 0.2F, 0.3F, 0.7F},
            {0.9F, 0.4F, 0.1F, 0.6F, 0.3F, 0.7F},
            {1, 1, 0, 0, 0, 1},
            {},
            {Curve::Kind::Sigmoid}}.assessed({});
        QCOMPARE(found.task, Task::MultiLabel);
        QCOMPARE(found.measure.inFloat, 1);
        QCOMPARE(found.measure.inFixed, 4.0 / 6);
    }

    void aSegmentationCountsPixels()
    {
        // The mask is 0 0 1 1, and fixed point says 0 1 1 1.
        const Assessment found =
            Results{{1, 2, 2, 2}, {1, 0, 1, 0, 0, 1, 0, 1}, {1, 0, 0, 1, 0, 1, 0, 1}, {0, 0, 1, 1}}.assessed({});
        QCOMPARE(found.task, Task::Segmentation);
        QCOMPARE(found.measure.inFixed, (1.0 / 2 + 2.0 / 3) / 2);
        QCOMPARE(found.agreementPct, 75);
    }

    void aReconstructionHasTheAreaUnderItsCurve()
    {
        // The inputs are 0, so each output is its own error. Of fixed point's four pairs, one is wrong and one is tied.
        const Assessment found =
            Results{{1, 1}, {1, 2, 3, 4}, {1, 4, 3, 4}, {}, {0, 0, 1, 1}}.assessed(Task::Reconstruction);
        QCOMPARE(found.measure.inFloat, 1);
        QCOMPARE(found.measure.inFixed, 2.5 / 4);
    }

    void anEmbeddingHasItsCosine()
    {
        QCOMPARE((Results{{1, 2}, {3, 4}, {4, 3}}.assessed(Task::Embedding).measure.inFixed), 24.0 / 25);
    }
};

BINPOINT_SUITE(TestMeasures);
#include "test_measures.moc"
