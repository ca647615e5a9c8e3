#include "tests/codegen/c/firmware.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/random_program.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"
#include <QRegularExpression>

using namespace binpoint;
using namespace binpoint::test;

namespace {

bool needsMoreThanAvrLibc(const Program& program)
{
    return QString::fromStdString(exportFiles(program, {})[0].bytes)
        .contains(QRegularExpression("erfc?f|expm1f|log1pf|ilogbf"));
}

} // namespace

class TestCAvr : public QObject {
    Q_OBJECT

    Program m_uno;

private slots:
    void initTestCase()
    {
        if (!canRunAvr())
            QSKIP("needs gcc-avr, avr-libc and simavr");
        m_uno = fixedProgram(quantizedCase(sourcePath("tests/data/faults/avr-weights-in-ram/model.keras")));
    }

    /// A constant that is read by a plain pointer gives what lies in RAM at its address.
    void randomGraphsEqualTheSimulator_data()
    {
        QTest::addColumn<QString>("kind");
        for (const char* kind : {"plain", "long", "kept", "state", "sound", "fused", "float"})
            QTest::newRow(kind) << kind;
    }
    void randomGraphsEqualTheSimulator()
    {
        QFETCH(QString, kind);
        const auto programOf = [&](unsigned seed) -> Program {
            if (kind == "float")
                return {std::make_shared<const Graph>(
                    deploy(seed % 2 == 0 ? randomGraph(seed) : randomGraphOverTime(seed, true)))};
            return kind == "plain"   ? randomProgram(seed)
                   : kind == "long"  ? randomLongProgram(seed)
                   : kind == "fused" ? randomTallProgram(seed)
                   : kind == "kept"  ? randomKeptProgram(seed)
                   : kind == "state" ? randomStreamingProgram(seed)
                                     : randomProgramOverTime(seed, true);
        };
        VerifySettings settings;
        settings.measure = false;
        settings.flags = {"-Werror"};
        int wanted = std::max(qEnvironmentVariableIntValue("BINPOINT_TEST_SEEDS"), 4);
        for (unsigned seed = 0; wanted > 0; ++seed) {
            const Program program = programOf(seed);
            const ExportOptions options{.target = Target::Avr,
                                        .split = seed % 2 == 1,
                                        .optimize = kind == "fused" ? Optimize::Ram : Optimize::Speed};
            const Footprint memory = footprint(program, options);
            if (memory.arenaBytes > 4000 || memory.flashBytes > 40'000 || needsMoreThanAvrLibc(program))
                continue;
            --wanted;
            const QString fault = faultOf(program, options, settings);
            QVERIFY2(fault.isEmpty(), qPrintable(QString("seed %1: %2").arg(seed).arg(fault)));
        }
    }

    void theConstantsTakeNoRam_data()
    {
        QTest::addColumn<c::Command>("compiler");
        QTest::newRow("C") << c::Command{"avr-gcc", "-std=c99", "-xc"};
        QTest::newRow("C++") << c::Command{"avr-g++", "-std=gnu++11", "-xc++"};
    }
    void theConstantsTakeNoRam()
    {
        QFETCH(c::Command, compiler);
        const Firmware firmware;
        firmware.add(exportFiles(m_uno, {.target = Target::Avr}));
        firmware.execute(compiler + c::Command{"-mmcu=atmega328p", "-Os", "-Wall", "-Werror", "-DMODEL_IMPLEMENTATION",
                                               "-c", "model.h", "-o", "model.o"});
        const QString sections = firmware.execute({"avr-size", "-A", "model.o"});
        QVERIFY2(sections.contains(QRegularExpression(R"(progmem.data +\d{4})")), qPrintable(sections));
        QVERIFY2(!sections.contains(QRegularExpression(R"(\n\.(ro)?data\S* +[1-9])")), qPrintable(sections));
    }

    void whatPointersCannotReachIsRefused()
    {
        Builder builder;
        builder.setLayer("x");
        const NodeId x = builder.input("x", {1, 300});
        builder.setLayer("y");
        builder.output("y", builder.dense(x, someWeights({300, 300})));
        VERIFY_REFUSED(exportFiles(quantized(std::move(builder).finish()), {.target = Target::Avr}),
                       "an AVR can point to 60000");
        VERIFY_REFUSED(exportFiles(m_uno, {.target = Target::Avr, .externalWeights = true}), "cannot be external");
    }

    void theArduinoSketchRunsOnAnUno()
    {
        if (!hasTool("arduino-builder"))
            QSKIP("needs arduino-builder and arduino-core-avr");
        const Firmware firmware;
        std::vector<OutputFile> files = exportFiles(m_uno, {.format = ExportFormat::Arduino, .name = "my net"});
        for (OutputFile& file : files) {
            file.path = "libraries" / file.path;
            if (file.path.extension() == ".ino") // simavr ends when the core sleeps for good
                file.bytes = QString::fromStdString(file.bytes)
                                 .replace("delay(1000);", R"(Serial.flush(); asm("cli\n sleep");)")
                                 .toStdString();
        }
        firmware.add(files);
        std::filesystem::create_directory(firmware.folder() / "built");
        firmware.execute({"arduino-builder", "-hardware", "/usr/share/arduino-builder", "-hardware",
                          "/usr/share/arduino/hardware", "-tools", "/usr/bin", "-prefs",
                          "compiler.cpp.extra_flags=-DDECIMAL_DIG=9", "-libraries", "libraries", "-fqbn",
                          "arduino:avr:uno", "-build-path", (firmware.folder() / "built").string(),
                          "libraries/my_net/examples/Inference/Inference.ino"});
        const QString printed =
            firmware.execute({"simavr", "-m", "atmega328p", "-f", "16000000", "built/Inference.ino.elf"});
        VERIFY_CONTAINS(printed, "The self-test passed.");
        VERIFY_CONTAINS(printed, "is the largest");
    }
};

BINPOINT_SUITE(TestCAvr);
#include "test_c_avr.moc"
