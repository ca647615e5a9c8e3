#include "model/data/numpy.h"
#include "tests/cli/command_line.h"
#include "tests/support/model_cases.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <QJsonArray>

using namespace binpoint;
using test::Reply;

class TestVerdicts : public QObject, test::CommandLine {
    Q_OBJECT

private slots:
    void aGoodPlanIsCalledSoWithoutAWarning()
    {
        enter("silent-wreck");
        const Reply reply = quantize("--strict");
        QCOMPARE(reply.status, 0);
        QVERIFY(reply.results.trimmed().endsWith("good") && !reply.messages.contains("warning:"));
    }

    void poorSamplesAreNamed()
    {
        enter("silent-wreck");
        for (const auto& [data, cause] : {std::pair("sentinel", "holds -9999"),
                                          {"zeros", "samples are the same"},
                                          {"one-sample", "only one calibration sample"}}) {
            const QString command = QString("quantize model.onnx --calib %1.npy -o %1.binpoint").arg(data);
            const Reply reply = cli(command);
            QCOMPARE(reply.status, 0);
            VERIFY_CONTAINS(reply.messages, "warning:");
            VERIFY_CONTAINS(reply.messages, cause);
            QCOMPARE(cli(command + " --strict").status, 3);
        }
    }

    void anAddedMaskKeepsTheScores()
    {
        enter("silent-wreck");
        QCOMPARE(cli("quantize masked.onnx --calib masked.npz -o p.binpoint").status, 0);
        QCOMPARE(cli("run p.binpoint --input masked.npz -o y.npy").status, 0);
        QCOMPARE_GT(test::sqnrOf({readNpy(m_here / "y.npy")}, {readNpy(m_here / "masked.expected.npy")}), 20);
    }

    void steepCurvesAreRightNearZero()
    {
        enter("log-near-zero");
        for (const std::string curve : {"log", "reciprocal", "sqrt", "rsqrt"}) {
            QCOMPARE(
                cli(QString("quantize %1.onnx --calib input.npy --bits 16 -o p.binpoint").arg(curve.c_str())).status,
                0);
            QCOMPARE(cli("run p.binpoint --input input.npy -o y.npy").status, 0);
            QCOMPARE_LT(test::relativeError({readNpy(m_here / "y.npy")}, {readNpy(m_here / (curve + ".expected.npy"))}),
                        0.01);
        }
    }

    void aLayerThatNeverWokeIsNamed()
    {
        enter("dead-layer-no-warning");
        VERIFY_CONTAINS(quantize().messages, "'/shock/Gemm': it was always 0");
        VERIFY_CONTAINS(cli("compare p.binpoint --data input.npy").messages, "'/shock/Gemm': it was always 0");
    }

    void aRegressionNeverPassesOnItsArgmax()
    {
        enter("regression-gate");
        const Reply reply = cli("compare ruined.binpoint --data input.npy --min-agreement 99");
        QCOMPARE(reply.status, 3);
        VERIFY_CONTAINS(reply.results, "regression (inferred)");
        QVERIFY(!reply.results.contains("Agreement") && !reply.results.contains("Accuracy"));
    }

    void aRegressionIsMeasuredOnItsTargets()
    {
        enter("regression-gate");
        Array targets = readNpy(m_here / "expected.npy");
        for (float& value : targets.values)
            value += 0.25F;
        writeFile(m_here / "targets.npy", npyBytes(targets));
        const QString compare = "compare ruined.binpoint --data input.npy --labels targets.npy --json ";
        const QJsonObject metric = cli(compare).json()["metric"].toObject();
        QCOMPARE(metric["name"], "RMSE");
        QCOMPARE_LT(std::abs(metric["float"].toDouble() - 0.25), 1e-3);
        QCOMPARE(cli(compare + "--max-drop 0").status, metric["fixed"].toDouble() > 0.25 ? 3 : 0);
        QCOMPARE(cli(compare + "--max-error 0.001").status, 3);
        QCOMPARE(cli(compare + "--max-drop 1e6 --max-error 1e6").status, 0);
    }

    void everyOutputMustReachTheMinimum()
    {
        enter("two-outputs-gate");
        const Reply reply = cli("compare ruined.binpoint --data input.npy --min-sqnr 20 --json");
        QCOMPARE(reply.status, 3);
        VERIFY_CONTAINS(reply.messages, "the SQNR of score is 5.4");
        QCOMPARE(reply.json()["verdict"], "bad");
        QCOMPARE(reply.json()["outputs"].toArray().size(), 2);
    }

    void aLostPartIsShownAndItsFixWorks()
    {
        enter("yolo-scores-zero");
        const Reply poor = quantize("--bits 8 --io-bits 8 --strict");
        QCOMPARE(poor.status, 3);
        VERIFY_CONTAINS(poor.results, "4:7]");
        VERIFY_CONTAINS(poor.results, "left out: the width was given");
        QCOMPARE(cli("compare p.binpoint --data input.npy --min-sqnr 20").status, 3);
        const QString fix = poor.messages.section('`', 1, 1);
        QVERIFY2(fix.startsWith("quantize "), qPrintable(poor.messages));
        QCOMPARE(cli("quantize p.binpoint --strict -o p.binpoint " + fix.section(' ', 1)).status, 0);
    }

    void tuneSaysWhenAPinSpoilsItsPlan()
    {
        enter("two-outputs-gate");
        const Reply reply = cli("tune ruined.binpoint --data input.npy --max-ram 100k -o tuned.binpoint");
        QCOMPARE(reply.status, 0);
        QVERIFY2(reply.results.trimmed().endsWith("bad"), qPrintable(reply.results));
        VERIFY_CONTAINS(reply.messages, "warning:");
    }

    void aMovedNormalisationIsAnnounced()
    {
        enter("mixed-units");
        VERIFY_CONTAINS(cli("quantize model.keras --calib calib.npy -o p.binpoint").messages,
                        "has become preprocessing");
        QCOMPARE(cli("export p.binpoint -o .").status, 0);
        VERIFY_CONTAINS(QString::fromStdString(contents("p.h")), "must be normalised already");
        QCOMPARE(cli("verify p.binpoint --data input.npz").status, 0);
        QCOMPARE(cli("compare p.binpoint --data input.npz --min-sqnr 38 --strict").status, 0);
    }

    void theTaskIsSavedUntilItIsReleased()
    {
        enter("silent-wreck");
        const auto task = [this] { return cli("compare p.binpoint --data input.npy --json").json().value("task"); };
        QCOMPARE(quantize("--task embedding").status, 0);
        QCOMPARE(task(), "embedding");
        QCOMPARE(cli("quantize p.binpoint --task auto -o p.binpoint").status, 0);
        QVERIFY(task() != "embedding");
    }
};

BINPOINT_SUITE(TestVerdicts);
#include "test_verdicts.moc"
