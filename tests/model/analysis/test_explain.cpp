#include "model/analysis/explain.h"
#include "tests/support/random_program.h"
#include "tests/support/suites.h"

#include <QTest>

using namespace binpoint;

class TestExplain : public QObject {
    Q_OBJECT

private slots:
    // The explanation works each integer out afresh, so it has to arrive where the simulator did.
    void termsComeToTheSimulatorsInteger()
    {
        int recomputed = 0;
        for (unsigned seed = 0; seed < 60; ++seed) {
            const Program program = test::randomProgram(seed);
            const SampleTrace trace = traceSample(program, test::randomSamples(*program.graph, 2, seed), 1);
            for (const NodeId id : program.graph->layers()) {
                const std::vector<std::int32_t>& integers = trace.integers[id];
                QCOMPARE(elementCount(fixedValues(program, trace, id).shape), std::ssize(integers));
                for (std::size_t element = 0; element < integers.size(); element += 1 + integers.size() / 13) {
                    const Explanation explanation = explainInteger(program, trace, id, static_cast<int>(element));
                    QVERIFY2(explanation.recomputed.value_or(integers[element]) == integers[element],
                             qPrintable(QString("seed %1, %2").arg(seed).arg(summary((*program.graph)[id]).c_str())));
                    recomputed += explanation.recomputed ? 1 : 0;
                }
            }
        }
        QVERIFY(recomputed > 1000);
    }
};

BINPOINT_SUITE(TestExplain);
#include "test_explain.moc"
