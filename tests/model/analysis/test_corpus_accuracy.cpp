#include "model/analysis/diagnosis.h"
#include "model/data/subsets.h"
#include "model/verdict/verdict.h"
#include "tests/support/paths.h"
#include "tests/support/suites.h"
#include "tests/support/trained_models.h"

#include <QTest>

using namespace binpoint;

namespace {

Comparison compared(const Project& project, std::shared_ptr<const Dataset> samples)
{
    return Comparator(project.calibration->graph, std::move(samples), 0)
        .compare(fixedProgram(project), {.layers = false});
}

} // namespace

class TestCorpusAccuracy : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { SKIP_WITHOUT_CORPUS(); }

    void theDefaultPlanBeatsInt8_data()
    {
        QTest::addColumn<double>("peerDb");
        QTest::addColumn<double>("agreementPct");
        QTest::newRow("kws") << 28.4 << 95.0;
        QTest::newRow("resnet8") << 21.7 << 95.0;
        QTest::newRow("ad") << 39.8 << 0.0;
        QTest::newRow("sww") << 32.9 << 95.0;
        QTest::newRow("lenet") << 38.2 << 95.0;
        QTest::newRow("mobilenet") << 30.8 << 95.0;
        QTest::newRow("gru") << 40.0 << 99.5;
    }

    void theDefaultPlanBeatsInt8()
    {
        QFETCH(double, peerDb);
        QFETCH(double, agreementPct);
        const test::TrainedModel trained(QTest::currentDataTag());
        const Project project = trained.quantized();
        const Comparison narrow = compared(project, trained.test);
        QVERIFY2(narrow.sqnrDb >= peerDb + 2, qPrintable(QString::number(narrow.sqnrDb)));
        QVERIFY(narrow.agreementPct >= agreementPct);
        for (const auto& samples : {trained.test, std::make_shared<const Dataset>(
                                                      samplesToJudgeBy(*project.calibration, trained.calibration))})
            QCOMPARE(verdictOn(project, *samples, outcomeOf(project, samples)).grade(), Grade::Good);
        const auto some = std::make_shared<const Dataset>(thinned(*trained.test, 200, *trained.model.graph));
        QVERIFY(compared(replanned(project, {{.activationBits = 16, .weightBits = 16}}), some).sqnrDb >= 55);
    }

    void everyDamagedTensorHeadsTheDiagnosisAndIsRepaired()
    {
        const test::TrainedModel trained("resnet8");
        const Project project = trained.quantized();
        const Graph& graph = *project.calibration->graph;
        const Dataset some = thinned(*trained.test, 24, graph);
        for (const NodeId id : graph.layers()) {
            if (project.plan.nodes[id].format.bits != 8 || graph[id].is<op::Input>())
                continue;
            for (const int shift : {-3, 3}) {
                Choices choices = project.choices;
                (choices.overrides.outputs[graph[id].name] = project.plan.nodes[id].format).fraction += shift;
                const Project damaged = replanned(project, choices);
                const Diagnosis diagnosis = diagnose(*damaged.calibration, choices, damaged.plan, some);
                QCOMPARE(graph[diagnosis.layers.at(0).node].name, graph[id].name);
                const Suggestion& first = diagnosis.suggestions.at(0);
                QVERIFY2(first.flag == "--set " + graph[id].name + "=auto", first.text.c_str());
            }
        }
    }
};

BINPOINT_SUITE(TestCorpusAccuracy);
#include "test_corpus_accuracy.moc"
