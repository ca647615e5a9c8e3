#include "tests/cli/command_line.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

using namespace binpoint;
using namespace binpoint::test;

/// Budgets of RAM, flash and time, on the example.
class TestFitting : public QObject, CommandLine {
    Q_OBJECT

    QJsonObject inspect(const QString& arguments) const { return cli("inspect --json " + arguments).json(); }
    int arenaOf(const QString& flags) const { return inspect("p.binpoint " + flags)["arena_bytes"].toInt(); }

private slots:
    void initTestCase()
    {
        std::filesystem::copy(sourcePath("resources/example"), m_here);
        QCOMPARE(cli("quantize lenet.onnx --calib calib.npz --bits 8 --io-bits 8 -o p.binpoint").status, 0);
    }

    void aBudgetIsMetOrTheLeastIsNamed()
    {
        const int least = arenaOf("--optimize ram");
        QCOMPARE_LT(least, arenaOf("--optimize size"));
        const Reply refused = cli(QString("export p.binpoint --max-ram %1 -o tight").arg(least - 1));
        QCOMPARE(refused.status, 3);
        VERIFY_CONTAINS(refused.messages, QString("least possible arena is %1 bytes").arg(least));
        QVERIFY(!exists(m_here / "tight"));
        const QJsonObject met = cli(QString("verify p.binpoint --max-ram %1 --json").arg(least)).json();
        QVERIFY(met["passed"].toBool());
        QCOMPARE(met["arena_bytes"].toInt(), least);
        QCOMPARE(arenaOf("--max-ram 1M"), arenaOf("--optimize speed"));
    }

    void rowsKeepTheInputOutOfTheArena()
    {
        QCOMPARE_LT(arenaOf("--optimize ram --input-rows"), arenaOf("--optimize ram"));
        QVERIFY(cli("verify p.binpoint --input-rows --data calib.npz --json").json()["passed"].toBool());
        QCOMPARE(cli("export p.binpoint --input-rows -o rows").status, 0);
        const QString header = QString::fromStdString(contents("rows/p.h"));
        QVERIFY(header.contains("void p_run_rows(") && !header.contains("void p_run("));
    }

    void fourBitsSaveFlashAndKeepTheAccuracy()
    {
        QCOMPARE(cli("quantize p.binpoint --weight-bits 4 -o four.binpoint").status, 0);
        const auto flashOf = [&](const QString& name) {
            return inspect(name + " --target cortex-m4")["flash_bytes"].toDouble();
        };
        QCOMPARE_LT(flashOf("four.binpoint"), 0.75 * flashOf("p.binpoint"));
        QCOMPARE(cli("compare four.binpoint --data test.npz --min-agreement 93").status, 0);
        QVERIFY(cli("verify four.binpoint --json").json()["passed"].toBool());
    }

    void tuneMixesWidthsOrNamesTheNearest()
    {
        const int flash = inspect("p.binpoint --target portable")["flash_bytes"].toInt();
        QCOMPARE(cli(QString("tune p.binpoint --max-flash %1 -o t.binpoint").arg(flash * 4 / 5)).status, 0);
        QMap<QString, int> bits;
        for (const QJsonValue layer : inspect("t.binpoint")["layers"].toArray())
            bits[layer["name"].toString()] = layer["weight_bits"].toInt();
        QCOMPARE(bits["/9/Gemm"], 4); // nearly all of the weights
        QCOMPARE_GE(bits["/0/Conv"], 8);
        QCOMPARE(cli(QString("tune p.binpoint --max-flash %1 -o t.binpoint").arg(flash * 7 / 10)).status, 0);
        for (const char* width : {"\"4 bits, fraction bits", "\"8 bits, fraction bits", "\"16 bits, fraction bits"})
            VERIFY_CONTAINS(QString::fromStdString(contents("t.binpoint")), width);
        const Reply refused = cli("tune p.binpoint --max-flash 1k -o u.binpoint");
        QCOMPARE(refused.status, 3);
        VERIFY_CONTAINS(refused.messages, "the smallest plan needs");
    }

    void tuneFusesWhereNothingElseFits()
    {
        const int least = arenaOf("--optimize ram");
        QCOMPARE(cli(QString("tune p.binpoint --max-ram %1 -o t.binpoint").arg(least)).status, 0);
        QCOMPARE_LE(cli("verify t.binpoint --json").json()["arena_bytes"].toInt(), least);
    }

    void tuneKeepsToATime()
    {
        const auto timeOf = [&](const QString& name) {
            return inspect(name + " --board m0plus-64")["microseconds"].toDouble() / 1000;
        };
        const double budget = 1.1 * timeOf("p.binpoint");
        const QString tune = "tune p.binpoint --board m0plus-64 -o t.binpoint --max-ms %1";
        QCOMPARE(cli(tune.arg(budget)).status, 0);
        QCOMPARE_LE(timeOf("t.binpoint"), budget);
        QCOMPARE(cli(tune.arg(budget / 2)).status, 3);
        VERIFY_CONTAINS(cli("tune p.binpoint --board pico --max-ms 5 -o t.binpoint").messages, "model of time");
    }
};

BINPOINT_SUITE(TestFitting);
#include "test_fitting.moc"
