#include "model/calibrate/calibrate.h"
#include "model/calibrate/equalize.h"
#include "model/calibrate/measure.h"
#include "model/import/model.h"
#include "model/quant/lower.h"
#include "model/sim/run.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/suites.h"

#include <QTest>

using namespace binpoint;
using namespace binpoint::test;

class TestFixedPointCorpus : public QObject {
    Q_OBJECT

private slots:
    void sixteenBitsStayWithin40Decibels_data()
    {
        QTest::addColumn<QString>("path");
        addModelRows(sourcePath("tests/data"));
    }

    /// Calibrated on the case's own inputs, so nothing is clipped and only rounding counts.
    void sixteenBitsStayWithin40Decibels()
    {
        QFETCH(QString, path);
        const Model model = importCase(path.toStdString());
        QVERIFY(model.graph);
        const Dataset samples = caseInputs(path.toStdString(), *model.graph);
        const Choices choices{{.activationBits = 16, .weightBits = 16}};
        const Calibration calibration = calibrate(model.graph, samples, choices);
        const Plan plan = makePlan(calibration, choices);
        QVERIFY(!hasErrors(plan.problems));
        const std::vector<Array> fixed =
            run(lower(calibration, plan, choices.settings), preprocessed(samples, {}, *calibration.graph));
        const std::vector<Array> reference = run({model.graph}, samples);
        for (std::size_t i = 0; i < reference.size(); ++i) {
            const double decibels = sqnrOf({fixed[i]}, {reference[i]});
            QVERIFY2(decibels >= 40, fmt::format("{}: {:.1f} dB", model.graph->outputs[i].name, decibels).c_str());
        }
    }

    void rescalingKeepsTheResults_data() { sixteenBitsStayWithin40Decibels_data(); }
    void rescalingKeepsTheResults()
    {
        QFETCH(QString, path);
        const std::shared_ptr<const Graph> graph = importCase(path.toStdString()).graph;
        const Dataset samples = caseInputs(path.toStdString(), *graph);
        const std::vector<TensorStatistics> tensors = measureTensors(graph, samples, {});
        const std::vector<ChannelSpace> spaces = channelSpaces(*graph, {});
        Graph even = withEvenChannels(*graph, spaces, tensors, 0.8);
        liftRectifiers(even, spaces, tensors);
        const auto scaled = std::make_shared<const Graph>(withFilledRanges(even, spaces, tensors));
        QCOMPARE_LT(relativeError(run({scaled}, samples), run({graph}, samples)), 1e-3);
    }

    void andSoDoesTheCorpus_data()
    {
        SKIP_WITHOUT_CORPUS();
        QTest::addColumn<QString>("path");
        addModelRows(corpusPath("keras"));
        addModelRows(corpusPath("pytorch"));
    }

    void andSoDoesTheCorpus() { sixteenBitsStayWithin40Decibels(); }
};

BINPOINT_SUITE(TestFixedPointCorpus);
#include "test_fixed_point_corpus.moc"
