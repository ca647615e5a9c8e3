#include "tests/cli/command_line.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"
#include "tests/support/tools.h"
#include <QJsonArray>

using namespace binpoint;
using namespace binpoint::test;

class TestBoards : public QObject, CommandLine {
    Q_OBJECT

    void saveBoard(const std::string& more) const
    {
        writeFile(m_here / "mine.json", R"({"target": "cortex-m4", "mhz": 60, "flash_bytes": "1M", )" + more + "}");
    }

private slots:
    void initTestCase()
    {
        enter("avr-weights-in-ram");
        QCOMPARE(cli("quantize model.keras --calib calib.npy -o p.binpoint").status, 0);
    }

    void eachListedBoardServesAsAFile()
    {
        const QJsonArray boards = cli("boards --json").json()["boards"].toArray();
        QCOMPARE_GE(boards.size(), 10);
        for (const auto& board : boards) {
            writeFile(m_here / "copy.json", QJsonDocument(board.toObject()).toJson().toStdString());
            QCOMPARE(cli("export p.binpoint --board copy.json -o out").status, 0);
            VERIFY_CONTAINS(QString::fromStdString(contents("out/p.h")),
                            "for the " + board.toObject()["target"].toString() + " target");
        }
    }

    void timeFollowsTheClockAndTheFlash()
    {
        SKIP_WITHOUT_CORTEX_M();
        const QJsonObject nucleo = cli("verify p.binpoint --board nucleo-l4r5zi --json").json();
        QCOMPARE(nucleo["microseconds"].toDouble(), nucleo["cycles"].toDouble() / 120);
        saveBoard(R"("ram_bytes": 4096, "flash_timing": {"wait_states": 0})");
        const QJsonObject ideal = cli("verify p.binpoint --board mine.json --json").json();
        QCOMPARE(ideal["microseconds"].toDouble(), ideal["cycles"].toDouble() / 60);
        QCOMPARE_GT(ideal["cycles"].toInt(), ideal["instructions"].toInt());
        QCOMPARE_LT(ideal["cycles"].toInt(), nucleo["cycles"].toInt());
        const Reply pico = cli("verify p.binpoint --board pico-2 --json");
        QVERIFY(pico.json()["passed"].toBool() && !pico.json().contains("cycles"));
        VERIFY_CONTAINS(pico.messages, "no estimate of time");
    }

    void aBoardSetsTheBudgets()
    {
        saveBoard(R"("ram_bytes": 100)");
        VERIFY_CONTAINS(cli("export p.binpoint --board mine.json -o out").messages, "of RAM, and own board has 100");
        QCOMPARE(cli("tune p.binpoint --board mine.json -o t.binpoint").status, 3);
        QCOMPARE(cli("tune p.binpoint --board mine.json --max-ram 4k -o t.binpoint").status, 0);
    }

    void mistakesAreNamed()
    {
        VERIFY_CONTAINS(cli("export p.binpoint --board nucleo -o out").messages, "`binpoint-cli boards`");
        VERIFY_CONTAINS(cli("export p.binpoint --board uno --target cortex-m4 -o out").messages,
                        "the board's target is avr");
        for (const auto& [more, named] :
             {std::pair(R"("ram_bytes": 0)", "ram_bytes"),
              {R"("ram_bytes": 9, "sram": 1)", "sram"},
              {R"("ram_bytes": 9,)", "line 1 is not valid JSON"},
              {R"("ram_bytes": 9, "flash_timing": {"wait_states": 1, "read_bytes": 12})", "power of two"}}) {
            saveBoard(more);
            VERIFY_CONTAINS(cli("export p.binpoint --board mine.json -o out").messages, named);
        }
    }
};

BINPOINT_SUITE(TestBoards);
#include "test_boards.moc"
