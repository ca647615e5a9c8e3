#include "tests/codegen/c/firmware.h"
#include "tests/support/export_cases.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"
#include "tests/support/signal_cases.h"
#include "tests/support/suites.h"

using namespace binpoint;
using namespace binpoint::test;

class TestCSignals : public QObject {
    Q_OBJECT

private slots:
    void eachCaseEqualsTheSimulator_data() { addSignalRows(); }
    void eachCaseEqualsTheSimulator()
    {
        SKIP_WITHOUT_CORPUS();
        SKIP_WITHOUT_CORTEX_M();
        QFETCH(QString, name);
        const SignalCase signal(name);
        const Program program = fixedProgram(signal.quantized({{Method::Mse}}));
        const Dataset samples = firstSamples(signal.test, 2);
        VerifySettings settings;
        settings.measure = false;
        for (const TargetFacts& facts : targetTable)
            if (facts.target != Target::Avr && (facts.target != Target::Rv32 || canRunRiscV()))
                QCOMPARE(faultOf(program, {.target = facts.target}, settings, &samples), "");
        QCOMPARE(faultOf({signal.model.graph}, {}, settings, &samples), "");
    }

    /// An emulator counts the same on every machine.
    void aFrameOfMfccTakesFewInstructions()
    {
        SKIP_WITHOUT_CORPUS();
        SKIP_WITHOUT_CORTEX_M();
        constexpr int frames = 51;
        const SignalCase signal("digits-mfcc");
        const Program program = fixedProgram(signal.quantized({{Method::Mse}}));
        const Dataset samples = firstSamples(signal.test, 1);
        std::int64_t instructions = 0;
        for (const LayerVerdict& layer : verify(program, {.target = Target::CortexM4}, &samples).layers)
            instructions += (*program.graph)[layer.node].frontEnd ? layer.instructions.value_or(0) : 0;
        QCOMPARE_GT(instructions, 0);
        QCOMPARE_LE(instructions / frames, 25'000);
    }

    void aPushTakesAShareOfARun_data()
    {
        QTest::addColumn<int>("hop");
        QTest::addColumn<int>("share");
        QTest::newRow("sww") << 1 << 8;
        QTest::newRow("digits-mel") << 160 << 10;
    }
    void aPushTakesAShareOfARun()
    {
        SKIP_WITHOUT_CORPUS();
        SKIP_WITHOUT_CORTEX_M();
        QFETCH(int, hop);
        QFETCH(int, share);
        const Settings settings{Method::Mse};
        const Program program =
            hop == 1
                ? ExportCase(QString::fromStdString(corpusPath("mlperf-tiny/sww/model.h5").string())).fixed(settings)
                : fixedProgram(SignalCase("digits-mel").quantized({settings}));
        const Verification found = verify(program, {.target = Target::CortexM4, .stream = hop});
        QCOMPARE(faultOf(found), "");
        QCOMPARE_LE(found.pushInstructions.value() * share, found.instructions.value());
    }

    void pushesEqualRunsOnTheLatestWindow()
    {
        Builder builder;
        builder.setLayer("x");
        NodeId x = builder.input("x", {1, 12, 3});
        builder.setLayer("first");
        x = builder.conv(x, someWeights({4, 3, 3}), {{.size = 3, .padBefore = 1, .padAfter = 1}});
        builder.setLayer("second");
        x = builder.conv(x, someWeights({5, 2, 4}), {{.size = 2, .stride = 2}});
        builder.setLayer("pooled");
        builder.output("y", builder.reduce(op::Reduce::Kind::Mean, x, {1}, false));
        const Program program = quantized(std::move(builder).finish());
        const ExportOptions options{.name = "net", .stream = 2};
        VERIFY_CONTAINS(QString::fromStdString(describe(exportProblems(program, options).at(0))),
                        "'pooled': each push computes it again");
        const Firmware firmware;
        firmware.add(exportFiles(program, options));
        QCOMPARE(firmware.run(R"(
            #include <stdio.h>
            #include <string.h>
            #define NET_IMPLEMENTATION
            #include "net.h"
            static net_arena_t pushed, whole;
            int main(void)
            {
                net_input_t rows[10 * NET_HOP_SIZE];
                for (int i = 0; i < 10 * NET_HOP_SIZE; ++i)
                    rows[i] = (net_input_t)(i * i % 97 - 40);
                net_reset(&pushed);
                for (int hop = 1; hop <= 10; ++hop) {
                    const net_input_t *end = rows + hop * NET_HOP_SIZE;
                    if (!net_push(&pushed, end - NET_HOP_SIZE)) {
                        putchar('.');
                        continue;
                    }
                    memcpy(net_input(&whole), end - NET_INPUT_SIZE, NET_INPUT_SIZE * sizeof *rows);
                    net_run(&whole);
                    putchar(memcmp(net_output(&pushed), net_output(&whole), NET_OUTPUT_SIZE * sizeof(net_output_t)) ? '!' : '=');
                }
                return 0;
            }
            )"),
                 ".....=====");
        VERIFY_REFUSED(exportFiles(program, {.stream = 13}), "a hop has 1 to 12 steps");
    }
};

BINPOINT_SUITE(TestCSignals);
#include "test_c_signals.moc"
