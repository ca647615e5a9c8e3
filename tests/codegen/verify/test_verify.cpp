#include "model/graph/describe.h"
#include "tests/codegen/c/firmware.h"
#include "tests/support/suites.h"

#include <QScopeGuard>

using namespace binpoint;
using namespace binpoint::test;

namespace {

template <class Action>
QString refusalOf(Action action)
{
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no refusal";
}

/// Settings whose compiler is a shell script. Its arguments are the real compiler's.
VerifySettings scriptedCompiler(const std::string& script)
{
    VerifySettings settings;
    settings.compiler = {"sh", "-c", script, "sh"};
    return settings;
}

/// A compiler that edits the header first, as a faulty one might.
VerifySettings editingCompiler(const std::string& edit)
{
    VerifySettings settings = scriptedCompiler("sed -i '" + edit + "' export/model.h && cc \"$@\"");
    settings.measure = false;
    return settings;
}

} // namespace

class TestVerify : public QObject {
    Q_OBJECT

    const Program m_program = quantized(smallClassifier());

private slots:
    void measuresOnAnEmulatedCore()
    {
        SKIP_WITHOUT_CORTEX_M();
        const Dataset samples = randomSamples(*m_program.graph, 6, 3);
        const Verification verification = verify(m_program, {.target = Target::CortexM4}, &samples);
        QVERIFY(verification.passed());
        QVERIFY(verification.ranOn.starts_with("an emulated Cortex-M4 (gcc "));
        QCOMPARE(verification.samples, 6);
        QVERIFY(verification.valuesCompared >= 6 * (90 + 240 + 240 + 5));
        QVERIFY(verification.flashBytes > 216 + 1200);
        QVERIFY(verification.stackBytes > 0 && verification.stackBytes < 1024);

        // An instruction does at most two multiply-accumulates, and the layers add up to the whole.
        QVERIFY(verification.instructions > macs(*m_program.graph) / 2);
        QCOMPARE(verification.layers.size(), 4U);
        std::int64_t sum = 0;
        for (const LayerVerdict& layer : verification.layers)
            sum += layer.instructions.value();
        QVERIFY(std::abs(sum - *verification.instructions) < 150);
    }

    void countsNoInstructionsOnThisComputer()
    {
        const Verification verification = verify(m_program, {.name = "ré seau"});
        QVERIFY(verification.passed());
        QVERIFY(verification.ranOn.starts_with("this computer"));
        QVERIFY(!verification.instructions && !verification.stackBytes);
    }

    void namesTheLayerThatDiffers()
    {
        const Verification verification =
            verify(m_program, {}, editingCompiler("/void model_conv_1/,/^}/s/sum2 += /sum2 -= /"));
        QVERIFY(!verification.passed() && !verification.selfTestPassed);
        QVERIFY2(verification.firstMismatch.starts_with("sample 0, layer 'conv', element "),
                 verification.firstMismatch.c_str());
        for (const LayerVerdict& layer : verification.layers)
            QCOMPARE(layer.mismatches > 0, (*m_program.graph)[layer.node].name == "conv");
    }

    void noticesAWriteOutsideTheArena()
    {
        const Verification verification =
            verify(m_program, {}, editingCompiler("s/^    MODEL_DONE(0, 0);/&((volatile char *)(arena + 1))[3] = 0;/"));
        QCOMPARE(verification.firstMismatch, "the C wrote outside its arena, to 1 of the guard bytes");
    }

    void reportsACrashAndACompilersComplaint()
    {
        QVERIFY(refusalOf([&] {
                    verify(m_program, {}, editingCompiler("s/^    MODEL_DONE(0, 0);/__builtin_trap();/"));
                }).startsWith("the export failed on this computer"));
        QVERIFY(refusalOf([&] {
                    verify(m_program, {}, scriptedCompiler("echo out of cheese; exit 1"));
                }).endsWith("could not compile the export:\nout of cheese\n"));
    }

    void namesThePackagesOfMissingTools()
    {
        const QByteArray path = qgetenv("PATH");
        const auto restore = qScopeGuard([&] { qputenv("PATH", path); });
        const QTemporaryDir empty;
        qputenv("PATH", empty.path().toUtf8());
        const QString refusal = refusalOf([&] { verify(m_program, {.target = Target::CortexM55}); });
        QVERIFY2(refusal.contains("package gcc-arm-none-eabi") && refusal.contains("package qemu-system-arm"),
                 qPrintable(refusal));
    }

    void usesTheCompilerAndFlagsOfTheEnvironment()
    {
        const auto restore = qScopeGuard([] { qunsetenv("CC"), qunsetenv("CFLAGS"); });
        qputenv("CC", "clang");
        QVERIFY(verify(m_program, {}).ranOn.starts_with("this computer (clang "));
        qputenv("CFLAGS", "-O1 --no-such-flag");
        QVERIFY(refusalOf([&] { verify(m_program, {}); }).contains("--no-such-flag"));
    }

    void stopsACompilerThatHangs()
    {
        VerifySettings settings = scriptedCompiler("exec sleep 600");
        const Progress cancelling([](const std::string&, double) { return false; });
        QVERIFY_THROWS_EXCEPTION(Cancelled, verify(m_program, {}, settings, nullptr, cancelling));
        settings.patience = std::chrono::milliseconds(100);
        QVERIFY(refusalOf([&] { verify(m_program, {}, settings); }).contains("so it was stopped"));
    }
};

BINPOINT_SUITE(TestVerify);
#include "test_verify.moc"
