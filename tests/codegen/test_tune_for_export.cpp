#include "codegen/tune_for_export.h"
#include "codegen/verify/verify.h"
#include "tests/support/example.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"
#include "tests/support/tools.h"

#include <QScopeGuard>
#include <QTest>

using namespace binpoint;

class TestTuneForExport : public QObject {
    Q_OBJECT

    test::Example m_example;
    Project m_project = m_example.quantized({{Method::Mse}});

private slots:
    void theCompiledHeaderFitsTightBudgets_data()
    {
        QTest::addColumn<Target>("target");
        QTest::newRow("portable") << Target::Portable;
        QTest::newRow("cortex-m4") << Target::CortexM4;
    }
    void theCompiledHeaderFitsTightBudgets()
    {
        QFETCH(Target, target);
        if (factsOf(target).core)
            SKIP_WITHOUT_CORTEX_M();
        const ExportOptions options{.target = target};
        const Verification before = verify(fixedProgram(m_project), options);
        const TuneGoal goal{.maxFlashBytes = before.flashBytes + 900, .maxRamBytes = before.arenaBytes + 2000};
        const ExportTuning result = tuneForExport(m_project, m_example.calibration, goal, options);
        QCOMPARE(result.shortfall, "");

        Choices choices = m_project.choices;
        choices.tuning = result.curve.at(result.chosen).tuning;
        const Verification after = verify(fixedProgram(replanned(m_project, choices)), options);
        QVERIFY(after.passed() && choices.tuning != Tuning{});
        QVERIFY(after.flashBytes <= goal.maxFlashBytes && after.arenaBytes <= goal.maxRamBytes);
        QCOMPARE(result.curve.at(result.chosen).memory.flashBytes, after.flashBytes);
    }

    void withoutACompilerItSaysThatItEstimates()
    {
        const auto restore = qScopeGuard([] { qunsetenv("CC"); });
        qputenv("CC", "no-such-compiler");
        const ExportTuning result = tuneForExport(m_project, m_example.calibration, {.maxFlashBytes = 45'000}, {});
        QCOMPARE(result.shortfall, "");
        VERIFY_CONTAINS(QString::fromStdString(result.notices.at(0).text), "only an estimate");
    }
};

BINPOINT_SUITE(TestTuneForExport);
#include "test_tune_for_export.moc"
