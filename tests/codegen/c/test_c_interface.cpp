#include "codegen/c/footprint.h"
#include "codegen/c/header/raw_input.h"
#include "model/compose/recurrent.h"
#include "tests/codegen/c/firmware.h"
#include "tests/support/random_program.h"
#include "tests/support/suites.h"

using namespace binpoint;
using namespace binpoint::test;

namespace {

/// A program around the statements, with the model "net" and its arena.
std::string mainWith(const std::string& statements, const std::string& before = {})
{
    return "#include <stdio.h>\n#include <string.h>\n" + before +
           "\n#define NET_IMPLEMENTATION\n#include \"net.h\"\nstatic net_arena_t arena;\nint main(void)\n{\n" +
           statements + "\nreturn 0;\n}\n";
}

QString run(const Program& program, const std::string& statements, ExportOptions options = {},
            const std::string& before = {})
{
    options.name = "net";
    const Firmware firmware;
    firmware.add(exportFiles(program, options));
    return firmware.run(mainWith(statements, before));
}

Graph identity(const Shape& shape, int channelAxis = -1)
{
    Builder builder;
    builder.setLayer("x");
    builder.output("y", builder.input("x", shape));
    Graph graph = std::move(builder).finish();
    graph.inputs[0].channelAxis = graph.outputs[0].channelAxis = channelAxis;
    return graph;
}

/// Two inputs and two outputs, with a state between calls.
Graph statefulPair()
{
    Builder builder;
    builder.setLayer("a");
    const NodeId a = builder.input("a", {1, 3, 4});
    builder.setLayer("b");
    const NodeId b = builder.input("b", {1, 5});
    builder.setLayer("gru");
    const Cell cell{Cell::Kind::Gru, someWeights({15, 4}).kernel, someWeights({15, 5}).kernel};
    const RecurrentResult result = recurrent(builder, a, cell, {.stateful = true});
    builder.setLayer("scores");
    builder.output("scores", builder.softmax(builder.sum(result.last, b), -1));
    builder.output("sequence", result.sequence);
    return std::move(builder).finish();
}

} // namespace

class TestCInterface : public QObject {
    Q_OBJECT

private slots:
    void classNamesStayText()
    {
        Program program{std::make_shared<Graph>(identity({1, 2}))};
        program.classNames = {"\"); /* ?\?/ \\", "model_größe $count"};
        QCOMPARE(run(program, R"(net_reset(&arena);
                                 printf("%d|%s|%s|%d", NET_CLASS_COUNT, net_class_name(0), net_class_name(1),
                                        !net_class_name(2) && !net_class_name(-1));)"),
                 QString::fromStdString("2|" + program.classNames[0] + "|" + program.classNames[1] + "|1"));
    }

    void setInputRoundsTiesUpAndSaturates()
    {
        const Program program = quantized(identity({1, 8}), {{"x", QFormat::parse("Q5.2")}});
        QCOMPARE(run(program, R"(
            const float values[] = {0.125f, -0.125f, -0.375f, 0.124999993f, 1e30f, -INFINITY, NAN, -31.9f};
            float back[8];
            net_set_input(&arena, values);
            for (int i = 0; i < NET_INPUT_SIZE; ++i)
                printf("%d ", net_input(&arena)[i]);
            net_run(&arena);
            net_get_output(&arena, back);
            printf("%g %g ", back[0], back[2]);
            printf("%d %d", NET_INPUT_FRAC_BITS, sizeof arena == NET_ARENA_BYTES);)",
                     {}, "#include <math.h>"),
                 "1 0 -1 0 127 -128 0 -128 0.25 -0.25 2 1");
    }

    void integerInputsEqualFloatOnes_data()
    {
        QTest::addColumn<QString>("format");
        QTest::addColumn<Preprocessing>("preprocessing");
        const Preprocessing imageNet{1.0 / 255, {0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}};
        QTest::newRow("plain") << "UQ8.0" << Preprocessing{};
        QTest::newRow("coarse") << "Q12.-5" << Preprocessing{};
        QTest::newRow("pixels") << "UQ0.8" << Preprocessing{1.0 / 255};
        QTest::newRow("ImageNet") << "Q2.5" << imageNet;
        QTest::newRow("ImageNet in 16 bits") << "Q3.12" << imageNet;
        QTest::newRow("a sensor") << "Q3.12" << Preprocessing{9.81 / 16384, {0.3, -9.1, 1e-9}, {-2.7, 3.1, 4.9}};
    }
    void integerInputsEqualFloatOnes()
    {
        QFETCH(QString, format);
        QFETCH(Preprocessing, preprocessing);
        const Program program =
            quantized(identity({1, 3, 2}, 1), {{"x", QFormat::parse(format.toStdString())}}, preprocessing);
        QCOMPARE(run(program, R"(
            static net_arena_t other;
            long wrong = 0;
            for (long raw = -32768; raw <= 32767; ++raw) {
                const int16_t r = (int16_t)raw, readings[] = {r, r, r, r, r, r};
                const uint8_t p = (uint8_t)raw, pixels[] = {p, p, p, p, p, p};
                const float values[] = {r, r, r, r, r, r};
                net_set_input(&other, values);
                net_set_input_i16(&arena, readings);
                wrong += memcmp(net_input(&arena), net_input(&other), 6 * sizeof(net_input_t)) != 0;
                net_set_input_u8(&arena, pixels);
                wrong += raw == p && memcmp(net_input(&arena), net_input(&other), 6 * sizeof(net_input_t)) != 0;
            }
            printf("%ld", wrong);)"),
                 "0");
        const InputTransform transform = inputTransform(preprocessing, *program.graph, 0);
        QVERIFY2(c::affineInput(transform, program.format(0), c::Type::U8), "pixels take the quick way");
    }

    void cameraPixelsComeInEitherByteOrder()
    {
        const Program program = quantized(identity({1, 2, 2, 3}), {{"x", QFormat::parse("UQ8.0")}});
        QCOMPARE(run(program, R"(
            const uint8_t high[] = {0xF8, 0x00, 0x07, 0xE0, 0x00, 0x1F, 0x84, 0x10};
            const uint8_t low[] = {0x00, 0xF8, 0xE0, 0x07, 0x1F, 0x00, 0x10, 0x84};
            for (int first = 0; first < 2; ++first) {
                net_set_input_rgb565(&arena, first ? high : low, first);
                for (int i = 0; i < NET_INPUT_SIZE; ++i)
                    printf("%d ", net_input(&arena)[i]);
            })"),
                 QString("255 0 0 0 255 0 0 0 255 132 130 132 ").repeated(2));
    }

    void cameraPixelsReachTheirPlanes()
    {
        const Program program = quantized(identity({1, 3, 2, 2}, 1), {{"x", QFormat::parse("UQ8.0")}});
        QCOMPARE(run(program, R"(
            const uint8_t pixels[] = {0xF8, 0x00, 0x07, 0xE0, 0x00, 0x1F, 0x84, 0x10};
            net_set_input_rgb565(&arena, pixels, 1);
            for (int i = 0; i < NET_INPUT_SIZE; ++i)
                printf("%d ", net_input(&arena)[i]);)"),
                 "255 0 0 132 0 255 0 130 0 0 255 132 ");
    }

    void fixedPointNeedsFloatsOnlyForItsFloatFunctions()
    {
        SKIP_WITHOUT_CORTEX_M();
        const Firmware firmware;
        firmware.add(exportFiles(quantized(statefulPair(), {}, {1.0 / 255, {0.4}, {0.3}}), {.name = "net"}));
        firmware.execute({"arm-none-eabi-gcc", "-mcpu=cortex-m0", "-O2", "-ffunction-sections", "-nostartfiles", "-xc",
                          "-DNET_IMPLEMENTATION", "net.h", "-o", "net.elf",
                          "-Wl,--gc-sections,-e,net_run,-u,net_set_input_u8,-u,net_set_input_i16,-u,net_self_test"});
        const QString symbols = firmware.execute({"arm-none-eabi-nm", "net.elf"});
        QVERIFY(symbols.contains("net_set_input_u8"));
        QVERIFY2(!symbols.contains("__aeabi_f") && !symbols.contains("__aeabi_d"), qPrintable(symbols));
        QVERIFY2(!symbols.contains(" b net_") && !symbols.contains(" d net_"), "no writable globals");
    }

    void twoModelsShareAProgramInCAndCpp_data()
    {
        QTest::addColumn<c::Command>("compiler");
        QTest::newRow("C") << c::Command{"cc", "-std=c99", "-Wshadow", "-Wcast-align", "-Wcast-qual"};
        QTest::newRow("C++") << c::Command{"c++", "-std=c++11", "-xc++"};
    }
    void twoModelsShareAProgramInCAndCpp()
    {
        QFETCH(c::Command, compiler);
        const Firmware firmware;
        firmware.add(exportFiles(quantized(statefulPair()), {.target = Target::CortexM4, .name = "net"}));
        firmware.add(exportFiles({std::make_shared<const Graph>(deploy(statefulPair()))}, {.name = "2nd try"}));
        QCOMPARE(
            firmware.run(mainWith(R"(
            static model_2nd_try_arena_t second;
            net_input_1_t *b = net_input_1(&arena);
            printf("%d %d ", net_self_test(&arena), model_2nd_try_self_test(&second));
            printf("%d %d %d %d", NET_INPUT_SIZE, NET_INPUT_SIZE_1, NET_OUTPUT_SIZE_1, b != NULL);
            printf(" %d", net_input(&arena) == net_input_0(&arena) && net_output(&arena) == net_output_0(&arena));)",
                                  "#define NET_TRACE_PRINT(line) (void)(line)\n#define MODEL_2ND_TRY_IMPLEMENTATION\n"
                                  "#include \"2nd try.h\"\n#include \"2nd try.h\""),
                         compiler),
            "0 0 12 5 15 1 1");
    }

    void aSplitExportLinksWithCpp()
    {
        const Firmware firmware;
        const std::vector<OutputFile> files = exportFiles(quantized(smallClassifier()), {.name = "net", .split = true});
        QCOMPARE(files.size(), 2U);
        firmware.add(files);
        firmware.execute({"clang", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-c", "net.c"});
        QCOMPARE(firmware.run(mainWith(R"(printf("%d", net_self_test(&arena));)"), {"c++", "net.o"}), "0");
    }

    void layerNamesStayText()
    {
        const std::vector<std::string> names{"*/ #error x /*", "set", "a.b", "a/b", "\"$run\\\n?\?/ model_run é", "",
                                             "//@end"};
        Builder builder;
        builder.setLayer("in */");
        NodeId x = builder.input("in */", {1, 4});
        for (unsigned i = 0; i < names.size(); ++i) {
            builder.setLayer(names[i]);
            x = builder.clamp(builder.dense(x, someWeights({4, 4}, i)), -1);
        }
        builder.output("/* out", x);
        const Program program = quantized(std::move(builder).finish());
        QString expected;
        for (const Node& node : program.graph->nodes)
            expected += QString::fromStdString(node.name + "|");
        QCOMPARE(run(program, "net_run(&arena);", {}, R"(#define NET_TRACE(layer) printf("%s|", (layer)->name))"),
                 expected);
        QCOMPARE(exportFiles(program, {.name = "../up"}).front().path, "up.h");
    }

    void selfTestNoticesChangedWeightsAndCode_data()
    {
        QTest::addColumn<bool>("isFloat");
        QTest::addColumn<QString>("from");
        QTest::addColumn<QString>("to");
        QTest::newRow("a weight") << false << "conv_weights[216] NET_WEIGHTS_ATTR = {\n    "
                                  << "conv_weights[216] NET_WEIGHTS_ATTR = {\n    1 ^ ";
        QTest::newRow("fixed-point code") << false << "sum1 += value"
                                          << "sum1 -= value";
        QTest::newRow("float code") << true << "sum1 += value"
                                    << "sum1 -= value";
    }
    void selfTestNoticesChangedWeightsAndCode()
    {
        QFETCH(bool, isFloat);
        QFETCH(QString, from);
        QFETCH(QString, to);
        const Program program = quantized(smallClassifier());
        QString header = QString::fromStdString(
            exportFiles(isFloat ? Program{program.graph} : program, {.name = "net"}).front().bytes);
        QVERIFY(header.contains(from));
        const Firmware firmware;
        firmware.add({{"net.h", header.replace(from, to).toStdString()}});
        QCOMPARE(firmware.run(mainWith(R"(printf("%d", net_self_test(&arena));)")), "1");
    }

    void externalWeightsAreChecked()
    {
        QCOMPARE(run(quantized(smallClassifier()), R"(
            static uint64_t words[NET_WEIGHTS_BYTES / 8 + 2];
            uint8_t *blob = (uint8_t *)words;
            const size_t bytes = fread(blob, 1, sizeof words, fopen("net.bin", "rb"));
            printf("%d ", net_self_test(&arena));
            printf("%d ", net_set_weights(&arena, blob, bytes - 1));
            printf("%d ", net_set_weights(&arena, blob + 1, bytes));
            blob[100] ^= 4;
            printf("%d ", net_set_weights(&arena, blob, bytes));
            blob[100] ^= 4;
            printf("%d ", net_set_weights(&arena, blob, bytes));
            printf("%d", net_self_test(&arena));)",
                     {.externalWeights = true}),
                 "1 1 2 3 0 0");
    }

    void layoutReordersInputsAndOutputs()
    {
        // Channel c of pixel p holds 10 * c + p, and the means by channel are 1 and 11.
        Builder builder;
        builder.setLayer("x");
        const NodeId x = builder.input("x", {1, 3, 2});
        builder.setLayer("centred");
        builder.output("y", builder.difference(x, builder.reduce(op::Reduce::Kind::Mean, x, {1}, true)));
        const Program program{
            std::make_shared<const Graph>(deploy(std::move(builder).finish())), {}, {1, {0}, {1, 0.5}}};
        QCOMPARE(run(program, R"(
            const float planes[] = {0, 1, 2, 10, 11, 12};
            net_set_input(&arena, planes);
            net_run(&arena);
            for (int i = 0; i < 6; ++i)
                printf("%g ", net_output(&arena)[i]);)",
                     {.layout = Layout::Chw}),
                 "-1 0 1 -2 0 2 ");
    }

    void isExactWhereIntHas16Bits()
    {
        if (!hasTool("avr-gcc") || !hasTool("simavr"))
            QSKIP("needs gcc-avr, avr-libc and simavr");
        std::vector<Program> programs{quantized(smallClassifier()), quantized(statefulPair())};
        for (unsigned seed = 0; programs.size() < 6; ++seed)
            if (Program program = randomProgram(seed); footprint(program, {}).flashBytes < 16'000)
                programs.push_back(std::move(program));
        for (const Program& program : programs) {
            const Firmware firmware;
            firmware.add(exportFiles(program, {.name = "net"}));
            firmware.add({{"main.c", mainWith(R"(
                UCSR0B = 1 << TXEN0;
                for (const char *c = net_self_test(&arena) == 0 ? "exact\n" : "wrong\n"; *c; ++c) {
                    loop_until_bit_is_set(UCSR0A, UDRE0);
                    UDR0 = *c;
                }
                __asm("cli\n sleep");)",
                                              "#include <avr/io.h>")}});
            firmware.execute({"avr-gcc", "-mmcu=atmega1284p", "-std=c99", "-Os", "-Wall", "-Wextra", "-Werror",
                              "main.c", "-o", "main.elf"});
            const QString output = firmware.execute({"simavr", "-m", "atmega1284p", "-f", "16000000", "main.elf"});
            QVERIFY2(output.contains("exact"), qPrintable(output));
        }
    }

    void buildsForRiscVWithoutALibrary()
    {
        const Firmware firmware;
        firmware.add(exportFiles(quantized(statefulPair()), {.name = "net", .split = true}));
        QCOMPARE(firmware.execute({"clang", "--target=riscv32", "-march=rv32imc", "-ffreestanding", "-std=c99", "-O2",
                                   "-Wall", "-Wextra", "-pedantic", "-c", "net.c"}),
                 "");
    }
};

BINPOINT_SUITE(TestCInterface);
#include "test_c_interface.moc"
