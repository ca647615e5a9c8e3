#include "codegen/c/blueprint.h"
#include "tests/codegen/c/firmware.h"
#include "tests/support/export_cases.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/suites.h"

#include "model/compose/layers.h"
#include "tests/support/random_program.h"
#include <QRegularExpression>

using namespace binpoint;
using namespace binpoint::test;

namespace {

struct Build {
    Target target = Target::Portable;
    bool onHost = false;
    bool withClang = false;
    c::Command flags;
    bool onAarch64 = false;

    bool canRun() const
    {
        if (onAarch64)
            return hasTool("aarch64-linux-gnu-gcc") && hasTool("qemu-aarch64");
        return onHost || (target == Target::Rv32 ? canRunRiscV() : canRunCortexM());
    }

    VerifySettings settings() const
    {
        VerifySettings result;
        result.measure = false;
        result.flags = flags + c::Command{"-Werror"};
        if (onHost)
            result.machine = Target::Portable;
        if (onAarch64) {
            result.compiler = {"aarch64-linux-gnu-gcc", "-static"};
            result.launcher = {"qemu-aarch64"};
        } else if (withClang && onHost)
            result.compiler = {"clang"};
        else if (withClang)
            result.compiler = {"clang", "--target=arm-none-eabi", "-isystem", "/usr/lib/arm-none-eabi/include",
                               "-fshort-enums"};
        return result;
    }
};

/// The simd target takes another path for each width of vector.
void addVectorBuilds()
{
    QTest::newRow("simd NEON") << Build{Target::Simd, true, false, {}, true};
#ifdef __x86_64__
    QTest::newRow("simd without AVX-512") << Build{Target::Simd, true, false, {"-O1", "-mno-avx512f"}};
    QTest::newRow("simd SSE2") << Build{Target::Simd, true, false, {"-O1", "-march=x86-64"}};
#endif
}

/// Each target on this computer under the sanitizers, and on its own machine with each compiler and option.
void addBuilds()
{
    QTest::addColumn<Build>("build");
    for (const TargetFacts& facts : targetTable) {
        const Target target = facts.target;
        if (target == Target::Avr)
            continue; // few of these graphs fit it; test_c_avr picks those that do
        const bool onHost = !facts.core;
        const std::string name(facts.name);
        QTest::addRow("%s sanitized", name.c_str())
            << Build{target, true, false, {"-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"}};
        for (const char* level : {"-O0", "-Os", "-O2"})
            QTest::addRow("%s gcc %s", name.c_str(), level) << Build{target, onHost, false, {level}};
        if (target != Target::Rv32)
            QTest::addRow("%s clang", name.c_str()) << Build{target, onHost, true};
    }
    addVectorBuilds();
}

/// Layers that reach every tuned path and its edges: odd counts, deep columns, several blocks, borders and strides.
/// Every layer is an output.
Graph awkwardShapes()
{
    Builder builder;
    builder.setLayer("x");
    const NodeId x = builder.input("x", {1, 7, 5, 13});
    const auto add = [&](const std::string& name, auto make) {
        builder.setLayer(name);
        builder.output(name, make());
    };
    const Window strided{{.size = 2, .stride = 2, .padAfter = 1}, {.size = 3, .dilation = 2, .padBefore = 2}};
    add("conv", [&] { return builder.conv(x, someWeights({7, 3, 3, 13}), sameWindow()); });
    add("strided", [&] { return builder.clamp(builder.conv(x, someWeights({4, 2, 3, 13}), strided), 0, 1.5); });
    add("pointwise", [&] { return builder.conv(x, someWeights({135, 1, 1, 13}), Window(2)); });
    add("depthwise", [&] { return builder.conv(x, someWeights({13, 3, 3, 1}), sameWindow(), 13); });
    add("average", [&] { return builder.add(op::Pool{op::Pool::Kind::Average, sameWindow()}, {x}); });
    add("largest", [&] { return builder.add(op::Pool{op::Pool::Kind::Max, strided}, {x}); });
    add("mean", [&] { return builder.reduce(op::Reduce::Kind::Mean, x, {1, 2}, false); });
    add("sum", [&] { return builder.sum(x, x); });
    // Whole vectors of channels.
    NodeId wide = 0;
    add("wide", [&] { return wide = builder.conv(x, someWeights({32, 1, 1, 13}), Window(2)); });
    add("wide average", [&] { return builder.add(op::Pool{op::Pool::Kind::Average, sameWindow()}, {wide}); });
    add("wide largest", [&] { return builder.add(op::Pool{op::Pool::Kind::Max, strided}, {wide}); });
    add("wide mean", [&] { return builder.reduce(op::Reduce::Kind::Mean, wide, {1, 2}, false); });
    add("wide sum", [&] { return builder.sum(wide, wide); });
    add("grouped", [&] { return builder.conv(wide, someWeights({12, 3, 3, 8}), sameWindow(), 4); });
    add("transposed", [&] {
        return transposedConv(builder, x, someWeights({5, 4, 4, 13}), Window(2, {4, 2, 1, 1, 1}));
    });
    add("product", [&] { return builder.matMul(x, builder.transpose(x, {0, 1, 3, 2})); });
    add("scaled", [&] { return builder.conv(x, someWeights({13, 1, 1, 1}), Window(2), 13); });
    add("halved", [&] { return builder.conv(x, someWeights({13, 3, 3, 1}), Window(2, {3, 2, 1, 1, 1}), 13); });
    // One pixel and many, with weights of one shape.
    add("squeezed", [&] {
        return builder.conv(builder.reduce(op::Reduce::Kind::Max, x, {1, 2}, true), someWeights({135, 1, 1, 13}),
                            Window(2));
    });
    builder.setLayer("flat");
    const NodeId flat = builder.reshape(x, {1, 455});
    const NodeId most = builder.slice(flat, 1, 0, 448);
    add("dense", [&] { return builder.dense(flat, someWeights({9, 455})); });
    add("whole steps", [&] { return builder.dense(most, someWeights({6, 448})); });
    return std::move(builder).finish();
}

Program awkwardProgram(const QFormat& input, const QFormat& output, int weightBits)
{
    Graph graph = awkwardShapes();
    FormatMap formats{{"x", input}};
    for (const Port& port : graph.outputs)
        formats[port.name] = output;
    return quantized(std::move(graph), formats, {}, weightBits);
}

/// More seeds than the default make a longer search for faults.
unsigned seedsPerBuild()
{
    return std::max(qEnvironmentVariableIntValue("BINPOINT_TEST_SEEDS"), 2);
}

ExportOptions variedOptions(Target target, unsigned seed)
{
    return {.target = target,
            .split = seed % 5 == 1,
            .externalWeights = seed % 7 == 2,
            .optimize = seed % 4 == 3 ? Optimize::Size : Optimize::Speed,
            .layout = seed % 3 == 1 ? std::optional(Layout::Chw) : std::nullopt};
}

} // namespace

Q_DECLARE_METATYPE(Build)

class TestCExact : public QObject {
    Q_OBJECT

    unsigned m_seed = 0;
    std::size_t m_formats = 0;

private slots:
    void randomGraphsEqualTheSimulator_data() { addBuilds(); }
    void randomGraphsEqualTheSimulator()
    {
        QFETCH(Build, build);
        if (!build.canRun())
            QSKIP("needs its cross compiler and QEMU");
        for (const unsigned end = m_seed + seedsPerBuild(); m_seed < end; ++m_seed) {
            const QString fault = faultOf(randomProgram(m_seed), variedOptions(build.target, m_seed), build.settings());
            QVERIFY2(fault.isEmpty(), qPrintable(QString("seed %1: %2").arg(m_seed).arg(fault)));
        }
    }

    void longTensorsEqualTheSimulator_data() { addBuilds(); }
    void longTensorsEqualTheSimulator()
    {
        QFETCH(Build, build);
        if (!build.canRun())
            QSKIP("needs its cross compiler and QEMU");
        for (const unsigned end = m_seed + seedsPerBuild() / 2; m_seed < end; ++m_seed) {
            const QString fault =
                faultOf(randomLongProgram(m_seed), variedOptions(build.target, m_seed), build.settings());
            QVERIFY2(fault.isEmpty(), qPrintable(QString("seed %1: %2").arg(m_seed).arg(fault)));
        }
    }

    void scalesAndCachesEqualTheSimulator_data() { addBuilds(); }
    void scalesAndCachesEqualTheSimulator()
    {
        QFETCH(Build, build);
        if (!build.canRun())
            QSKIP("needs its cross compiler and QEMU");
        for (const unsigned end = m_seed + seedsPerBuild() / 2; m_seed < end; ++m_seed)
            for (const Program& program : {randomKeptProgram(m_seed), randomStreamingProgram(m_seed)}) {
                const Dataset calls = randomSamples(*program.graph, 40, m_seed); // enough for each ring to wrap
                const QString fault = faultOf(program, variedOptions(build.target, m_seed), build.settings(), &calls);
                QVERIFY2(fault.isEmpty(), qPrintable(QString("seed %1: %2").arg(m_seed).arg(fault)));
            }
    }

    void spectraAndPushesEqualTheSimulator_data() { addBuilds(); }
    void spectraAndPushesEqualTheSimulator()
    {
        QFETCH(Build, build);
        if (!build.canRun())
            QSKIP("needs its cross compiler and QEMU");
        for (const unsigned end = m_seed + seedsPerBuild() / 2; m_seed < end; ++m_seed)
            for (const bool fromSound : {false, true}) {
                const Program program = randomProgramOverTime(m_seed, fromSound);
                const Dataset samples = (fromSound ? randomSounds : randomSamples)(*program.graph, 6, m_seed + 1);
                ExportOptions options = variedOptions(build.target, m_seed);
                options.layout.reset();
                options.stream = (fromSound ? 12 : 1) * (1 + m_seed / 3 % 4);
                const QString fault = faultOf(program, options, build.settings(), &samples);
                QVERIFY2(fault.isEmpty(),
                         qPrintable(QString("seed %1, sound %2: %3").arg(m_seed).arg(fromSound).arg(fault)));
            }
    }

    void fusedSchedulesAndNibblesEqualTheSimulator_data() { addBuilds(); }
    void fusedSchedulesAndNibblesEqualTheSimulator()
    {
        QFETCH(Build, build);
        if (!build.canRun())
            QSKIP("needs its cross compiler and QEMU");
        for (unsigned fused = 0; fused < seedsPerBuild() / 2; ++m_seed) {
            const Program program = randomTallProgram(m_seed);
            ExportOptions options = variedOptions(build.target, m_seed);
            options.inputRows = m_seed % 3 == 0;
            const std::vector<SchedulePoint> curve = c::scheduleCurve(program, options);
            options.maxRamBytes = curve[m_seed % 2 == 0 ? curve.size() - 1 : curve.size() / 2].arenaBytes;
            const Footprint memory = footprint(program, options);
            QCOMPARE(memory.arenaBytes, options.maxRamBytes);
            if (memory.fusedRuns.empty())
                continue;
            ++fused;
            const QString fault = faultOf(program, options, build.settings());
            QVERIFY2(fault.isEmpty(), qPrintable(QString("seed %1: %2").arg(m_seed).arg(fault)));
        }
    }

    void publishedModelsEqualTheSimulator_data() { addPublishedRows(); }
    void publishedModelsEqualTheSimulator()
    {
        SKIP_WITHOUT_CORPUS();
        QFETCH(QString, path);
        const Path file = path.toStdString();
        const Model model = importCase(file);
        const Dataset calls = firstSamples(caseInputs(file, *model.graph), path.contains("blazeface") ? 1 : 12);
        const bool keeps = model.graph->isQuantized();
        const Program program = fixedProgram(
            calibrated({.choices = {{keeps ? Method::Keep : Method::Mse}}}, model, keeps ? Dataset{} : calls));
        const Dataset samples = preprocessed(calls, {}, *program.graph);
        // The random graphs try the rest.
        for (const Build& build :
             {Build{Target::CortexM4, false, false, {"-O1"}}, Build{Target::Simd, true, false, {"-O0"}}})
            if (build.canRun())
                QCOMPARE(faultOf(program, {.target = build.target}, build.settings(), &samples), "");
    }

    void hardCasesEqualTheSimulator_data() { addHardCaseRows(); }
    void hardCasesEqualTheSimulator()
    {
        QFETCH(QString, path);
        const Program program = fixedProgram(quantizedCase(path.toStdString()));
        for (const TargetFacts& facts : targetTable)
            if (const Build build{facts.target, !facts.core, false, {"-O1"}};
                facts.target != Target::Avr && build.canRun())
                QCOMPARE(faultOf(program, {.target = facts.target}, build.settings()), "");
    }

    /// Flags that vendors' projects set, and that make a compiler add code to functions or keep a register from them.
    void assemblySurvivesFirmwareFlags_data()
    {
        QTest::addColumn<Build>("build");
        for (const TargetFacts& facts : targetTable) {
            if (!facts.isOf(CoreFamily::CortexM))
                continue;
            const std::string name(facts.name);
            QTest::addRow("%s stack protector", name.c_str())
                << Build{facts.target, false, false, {"-fstack-protector-all", "-mpure-code"}};
        }
    }
    void assemblySurvivesFirmwareFlags()
    {
        QFETCH(Build, build);
        if (!build.canRun())
            QSKIP("needs its cross compiler and QEMU");
        QCOMPARE(faultOf(quantized(smallClassifier()), {.target = build.target}, build.settings()), "");
    }

    void assemblyKeepsToWhatFlagsForbid()
    {
        SKIP_WITHOUT_CORTEX_M();
        const Program program = quantized(smallClassifier());
        for (const TargetFacts& facts : targetTable) {
            if (!facts.isOf(CoreFamily::CortexM))
                continue;
            const Firmware firmware;
            firmware.add(exportFiles(program, {.target = facts.target, .split = true}));
            const auto disassembled = [&](const c::Command& flags) {
                c::Command command{"arm-none-eabi-gcc", "-mthumb", "-O2", "-c", "model.c"};
                for (const QString& flag : QString::fromUtf8(facts.core->flags).split(' '))
                    command.push_back(flag.toStdString());
                firmware.execute(command + flags);
                return firmware.execute({"arm-none-eabi-objdump", "-dr", "model.o"});
            };
            const QString covered = disassembled({"-fprofile-arcs"});
            QVERIFY(covered.contains("<model_multiply"));
            for (const QString& function : covered.split("\n\n"))
                if (function.section('\n', 0, 0).contains("<model_multiply"))
                    QVERIFY2(!function.contains("R_ARM") && !function.contains("[pc"), qPrintable(function));
            QVERIFY(!disassembled({"-ffixed-r9", "-DMODEL_NO_ASSEMBLY"}).contains(QRegularExpression("\\b(r9|sb)\\b")));
            QVERIFY(!disassembled({"-mpure-code"}).contains("[pc"));
        }
    }

    void randomFloatGraphsComeClose()
    {
        for (unsigned seed = 100; seed < 100 + 6 * seedsPerBuild(); ++seed) {
            const Graph graph = seed % 3 == 0 ? randomStreamingGraph(seed) : randomGraph(seed);
            const Program program{std::make_shared<const Graph>(deploy(graph)), {}, {0.5, {0.25}, {2}}};
            const Build build{seed % 2 == 0 ? Target::Portable : Target::Simd, true, false, {"-O0"}};
            const QString fault = faultOf(program, variedOptions(build.target, seed), build.settings());
            QVERIFY2(fault.isEmpty(), qPrintable(QString("seed %1: %2").arg(seed).arg(fault)));
        }
    }

    void fusedFloatGraphsComeClose()
    {
        for (unsigned seed = 0; seed < 3 * seedsPerBuild(); ++seed) {
            const Program program{std::make_shared<const Graph>(deploy(randomTallGraph(seed))), {}, {0.5, {0.25}, {2}}};
            const Build build{seed % 2 == 0 ? Target::Portable : Target::Simd, true, false, {"-O0"}};
            const ExportOptions options{.target = build.target, .optimize = Optimize::Ram, .inputRows = seed % 3 == 0};
            const QString fault = faultOf(program, options, build.settings());
            QVERIFY2(fault.isEmpty(), qPrintable(QString("seed %1: %2").arg(seed).arg(fault)));
        }
    }

    void awkwardShapesComeCloseInFloatVectors_data()
    {
        QTest::addColumn<Build>("build");
        QTest::newRow("simd") << Build{Target::Simd, true, false, {"-O1"}};
        addVectorBuilds();
    }
    void awkwardShapesComeCloseInFloatVectors()
    {
        QFETCH(Build, build);
        if (!build.canRun())
            QSKIP("needs its cross compiler and QEMU");
        const Program program{std::make_shared<const Graph>(deploy(awkwardShapes()))};
        QCOMPARE(faultOf(program, {.target = build.target}, build.settings()), "");
    }

    /// Vectors centre the one, and move the other into their weights.
    void vectorsTakeUnsignedWordsAndLeftShifts()
    {
        const Build build{
            Target::Simd, true, false, {"-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"}};
        for (const auto& [input, output] : {std::pair("UQ2.14", "UQ2.6"), {"UQ5.3", "Q2.13"}}) {
            const Program program = awkwardProgram(QFormat::parse(input), QFormat::parse(output), 8);
            QCOMPARE(faultOf(program, {.target = build.target}, build.settings()), "");
        }
    }

    /// The builds take turns at the element types and weight widths.
    void awkwardShapesEqualTheSimulator_data() { addBuilds(); }
    void awkwardShapesEqualTheSimulator()
    {
        QFETCH(Build, build);
        if (!build.canRun())
            QSKIP("needs its cross compiler and QEMU");
        constexpr std::array<std::tuple<const char*, const char*, int>, 11> formats{{{"UQ1.7", "Q2.5", 8},
                                                                                     {"Q1.6", "Q2.5", 4},
                                                                                     {"UQ2.14", "UQ2.6", 8},
                                                                                     {"Q2.13", "Q3.12", 16},
                                                                                     {"Q1.6", "UQ2.14", 8},
                                                                                     {"UQ1.7", "Q1.14", 8},
                                                                                     {"UQ2.14", "UQ2.6", 16},
                                                                                     {"Q2.13", "Q1.6", 8},
                                                                                     {"UQ2.14", "Q3.12", 4},
                                                                                     {"UQ1.7", "UQ2.6", 4},
                                                                                     {"UQ1.7", "Q2.5", 16}}};
        for (unsigned turn = 0; turn < std::min<std::size_t>(seedsPerBuild() / 2, formats.size()); ++turn) {
            const auto [input, output, weightBits] = formats[m_formats++ % formats.size()];
            const Program program = awkwardProgram(QFormat::parse(input), QFormat::parse(output), weightBits);
            QCOMPARE(faultOf(program, {.target = build.target}, build.settings()), "");
        }
    }
};

BINPOINT_SUITE(TestCExact);
#include "test_c_exact.moc"
