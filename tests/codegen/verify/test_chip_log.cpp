#include "codegen/c/text/c_type.h"
#include "codegen/c/text/fragment.h"
#include "codegen/verify/chip_log.h"
#include "codegen/verify/machine.h"
#include "model/compose/recurrent.h"
#include "tests/codegen/c/firmware.h"
#include "tests/support/suites.h"

using namespace binpoint;
using namespace binpoint::test;

namespace {

const ExportOptions options{.target = Target::CortexM4, .name = "net"};

/// Firmware for the emulated board. It reads a sample into `values`, and the statements hand that to the model.
constexpr std::string_view firmwareSource = R"(
#include "board.h"
#include <string.h>
static void print(const char *line)
{
    boardWrite("[12:00:01] ", 11);
    boardWrite(line, strlen(line));
    boardWrite("\r\n", 2);
}
#define NET_TRACE_PRINT(line) print(line)
#define NET_IMPLEMENTATION
#include "net.h"
static net_arena_t arena;
static float values[NET_INPUT_SIZE], changed[NET_INPUT_SIZE];
void harness(void)
{
    print("booting; usbp: ready");
    net_self_test(&arena);
    boardRead(values, sizeof values);
    for (int i = 0; i < NET_INPUT_SIZE; ++i)
        changed[i] = $value;
    net_set_input(&arena, changed);
    $afterwards
    net_run(&arena);
    print("done");
}
)";

/// The serial log of an emulated Cortex-M4 that runs the last sample.
std::string logOf(const Program& program, const Dataset& samples, const std::string& value = "values[i]",
                  const std::string& afterwards = {}, const ExportOptions& exported = options,
                  const c::Command& flags = {})
{
    const c::Machine machine(exported, VerifySettings());
    const Firmware firmware;
    firmware.add(machine.files);
    firmware.add(exportFiles(program, exported));
    firmware.add({{"main.c", c::filled(firmwareSource, {{"value", value}, {"afterwards", afterwards}})},
                  {"input", c::Numbers::of(samples.sample(0, samples.count - 1)).bytes}});
    firmware.execute(machine.link + flags + c::Command{"main.c", "-lm", "-o", "main.elf"});
    firmware.execute(machine.run + c::Command{"main.elf"});
    return readFile(firmware.folder() / "output", 1 << 24);
}

QString textOf(const LogVerdict& verdict)
{
    return QString::fromStdString(verdict.finding + " " + verdict.cause);
}

} // namespace

class TestChipLog : public QObject {
    Q_OBJECT

    const Program m_program = quantized(smallClassifier());
    const Dataset m_samples = randomSamples(*m_program.graph, 4, 1);
    std::string m_goodLog;

private slots:
    void initTestCase()
    {
        SKIP_WITHOUT_CORTEX_M();
        m_goodLog = logOf(m_program, m_samples);
    }

    void aGoodLogAgrees()
    {
        for (const Dataset* samples : {&m_samples, static_cast<const Dataset*>(nullptr)}) {
            const LogVerdict verdict = checkLog(m_program, options, m_goodLog, samples);
            QCOMPARE(textOf(verdict), "All 4 layers in the log agree with the simulator, over 3 runs. ");
            QCOMPARE(verdict.mismatches, 0);
            QVERIFY(!verdict.firstLayer);
        }
    }

    void aFusedLogReachesAndTimesEveryLayer()
    {
        Builder builder;
        builder.setLayer("x");
        NodeId x = builder.input("x", {1, 12, 6, 2});
        builder.setLayer("wide");
        x = builder.clamp(builder.conv(x, someWeights({32, 3, 3, 2}), sameWindow()), 0);
        builder.setLayer("narrow");
        builder.output("y", builder.conv(x, someWeights({4, 3, 3, 32}), sameWindow()));
        const Program program = quantized(std::move(builder).finish());
        ExportOptions fused = options;
        fused.optimize = Optimize::Ram;
        fused.board = *findBoard("nucleo-l4r5zi");
        QVERIFY(!footprint(program, fused).fusedRuns.empty());

        const Dataset samples = randomSamples(*program.graph, 1, 1);
        const std::string log = logOf(program, samples, "values[i]", {}, fused, {"-DNET_CYCLES=boardClock"});
        const LogVerdict verdict = checkLog(program, fused, log, &samples);
        QCOMPARE(textOf(verdict), "All 3 layers in the log agree with the simulator, over 3 runs. ");
        const auto timeOf = [&](const char* layer) {
            return *std::ranges::find(verdict.times, program.graph->find(layer), &LayerTime::node);
        };
        QCOMPARE_GE(verdict.times.size(), 2U);
        QCOMPARE_GT(timeOf("wide").cycles, 0);
        QCOMPARE_GT(timeOf("narrow").cycles, timeOf("wide").cycles);
        QCOMPARE_GT(timeOf("narrow").estimatedCycles.value(), timeOf("wide").estimatedCycles.value());
    }

    void aStatefulLogAgreesFromAnyRunOn()
    {
        Builder builder;
        builder.setLayer("x");
        const NodeId x = builder.input("x", {1, 3, 4});
        builder.setLayer("lstm");
        const Cell cell{Cell::Kind::Lstm, someWeights({20, 4}).kernel, someWeights({20, 5}).kernel};
        builder.output("y", recurrent(builder, x, cell, {.stateful = true}).sequence);
        const Program fixed = quantized(std::move(builder).finish());
        for (const Program& program : {fixed, Program{fixed.graph}}) {
            const std::string log = logOf(program, randomSamples(*program.graph, 1, 1));
            const LogVerdict verdict = checkLog(program, options, log.substr(log.size() / 6));
            QVERIFY2(verdict.mismatches == 0 && textOf(verdict).contains("over 2 runs"), qPrintable(textOf(verdict)));
        }
    }

    void tracesAWrongInput_data()
    {
        QTest::addColumn<QString>("value");
        QTest::addColumn<QString>("afterwards");
        QTest::addColumn<QString>("cause");
        QTest::newRow("half") << "values[i] / 2"
                              << ""
                              << "Input scale: the firmware's values are 0.5";
        QTest::newRow("255 times") << "values[i] * 255"
                                   << ""
                                   << "probably too large";
        QTest::newRow("a 255th") << "values[i] / 255"
                                 << ""
                                 << "probably too small";
        QTest::newRow("offset") << "values[i] + 0.25f"
                                << ""
                                << "Input offset: the firmware's values lie 0.25";
        QTest::newRow("planes") << "values[i % 30 * 3 + i / 30]"
                                << ""
                                << "--layout chw";
        QTest::newRow("BGR") << "values[i / 3 * 3 + 2 - i % 3]"
                             << ""
                             << "BGR for RGB";
        QTest::newRow("sign") << "values[i]"
                              << "for (int i = 0; i < 90; ++i) net_input(&arena)[i] ^= 0x80;"
                              << "Signedness";
        QTest::newRow("other data") << "values[i * 7 % 90]"
                                    << ""
                                    << "none of the samples";
    }
    void tracesAWrongInput()
    {
        QFETCH(QString, value);
        QFETCH(QString, afterwards);
        QFETCH(QString, cause);
        const std::string log = logOf(m_program, m_samples, value.toStdString(), afterwards.toStdString());
        const LogVerdict verdict = checkLog(m_program, options, log, &m_samples);
        QVERIFY2(textOf(verdict).contains(cause), qPrintable(textOf(verdict)));
        QCOMPARE(verdict.firstLayer, m_program.graph->find("image"));
        QVERIFY(verdict.mismatches > 0);
        if (cause.contains("probably"))
            QVERIFY2(textOf(checkLog(m_program, options, log)).contains(cause), "that shows without the samples too");
    }

    void tracesACorruptedWeight()
    {
        // The emulated board keeps its constants in RAM. This one is a weight of channel 2.
        const std::string log =
            logOf(m_program, m_samples, "values[i]", "((volatile int8_t *)net_conv_weights)[2 * 28 + 24] ^= 0x60;");
        const LogVerdict verdict = checkLog(m_program, options, log, &m_samples);
        QCOMPARE(verdict.firstLayer, m_program.graph->find("conv"));
        QCOMPARE(verdict.firstElement % 8, 2);
        QVERIFY2(textOf(verdict).contains("Corrupted weight") && textOf(verdict).contains("output channel 2 "),
                 qPrintable(textOf(verdict)));
    }

    void recognisesAnotherPlan()
    {
        const LogVerdict verdict = checkLog(quantized(smallClassifier(2)), options, m_goodLog);
        QVERIFY(verdict.mismatches > 0);
        QVERIFY(verdict.cause.starts_with("A header from another plan"));
    }

    void leavesOutDamagedLines()
    {
        std::string log = m_goodLog;
        char& digit = log[log.rfind("bp:") + 20];
        digit = digit == '0' ? '1' : '0';
        const LogVerdict verdict = checkLog(m_program, options, log, &m_samples);
        QCOMPARE(verdict.mismatches, 0);
        QVERIFY(verdict.finding.ends_with("left out: 1."));
    }

    void theSelfTestSaysNothingOfTheInput()
    {
        const std::string selfTests = m_goodLog.substr(0, m_goodLog.rfind(":0:0:0:"));
        QVERIFY(checkLog(m_program, options, selfTests).passed());
        QVERIFY_THROWS_EXCEPTION(Error, checkLog(m_program, options, selfTests, &m_samples));
    }

    void refusesALogWithoutATrace()
    {
        QVERIFY_THROWS_EXCEPTION(Error, checkLog(m_program, options, "hello\nbp:\nbp:1:2"));
        QVERIFY_THROWS_EXCEPTION(Error, checkLog(m_program, options, m_goodLog.substr(m_goodLog.rfind("bp:"))));
    }
};

BINPOINT_SUITE(TestChipLog);
#include "test_chip_log.moc"
