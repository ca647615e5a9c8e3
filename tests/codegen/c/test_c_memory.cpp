#include "codegen/c/blueprint.h"
#include "codegen/c/memory/placement.h"
#include "tests/codegen/c/firmware.h"
#include "tests/support/random_program.h"
#include "tests/support/suites.h"

using namespace binpoint;
using namespace binpoint::test;

namespace {

/// Convolutions of 16x16x8 to the same shape, one after another.
Graph chain(int layers, bool sameWeights = false)
{
    Builder builder;
    builder.setLayer("x");
    NodeId x = builder.input("x", {1, 16, 16, 8});
    for (int i = 0; i < layers; ++i) {
        builder.setLayer("conv" + std::to_string(i));
        x = builder.conv(x, someWeights({8, 3, 3, 8}, sameWeights ? 1 : i), sameWindow());
    }
    builder.output("y", x);
    return std::move(builder).finish();
}

/// Two convolutions of one input, joined along the axis.
Graph branches(int axis)
{
    Builder builder;
    builder.setLayer("x");
    const NodeId x = builder.input("x", {1, 6, 6, 2});
    std::vector<NodeId> parts;
    for (const unsigned seed : {1, 2}) {
        builder.setLayer("branch" + std::to_string(seed));
        parts.push_back(builder.conv(x, someWeights({5, 3, 3, 2}, seed), sameWindow()));
    }
    builder.setLayer("joined");
    const NodeId joined = builder.concat(parts, axis);
    builder.setLayer("flat");
    builder.output("y", builder.reshape(joined, {1, 360}));
    return std::move(builder).finish();
}

Program inFloat(Graph graph)
{
    return {std::make_shared<const Graph>(deploy(std::move(graph)))};
}

bool isFree(const c::Blueprint& blueprint, const char* layer)
{
    return blueprint.schedule.kernels[*blueprint.graph().find(layer)].isIdle();
}

qsizetype functionCount(const Program& program, const ExportOptions& options)
{
    return QByteArray::fromStdString(exportFiles(program, options).front().bytes).count("MODEL_KERNEL void");
}

} // namespace

class TestCMemory : public QObject {
    Q_OBJECT

private slots:
    void blocksThatNeverMeetShareMemory()
    {
        const std::vector<c::Block> blocks{{100, 0, 1}, {40, 1, 2}, {100, 2, 3}};
        QCOMPARE(c::place(blocks).bytes, 140);
    }

    void theCheckRejectsCollisions()
    {
        const std::vector<c::Block> blocks{{100, 0, 1}, {100, 1, 2, 4, {{0, 20}}}};
        QCOMPARE(c::place(blocks).bytes, 120);
        QVERIFY(c::isSound(blocks, {{20, 0}, 120}));
        QVERIFY(c::isSound(blocks, {{0, 100}, 200}));
        QVERIFY(!c::isSound(blocks, {{16, 0}, 120}));
        QVERIFY(!c::isSound(blocks, {{0, 20}, 120}));
        QVERIFY(!c::isSound(blocks, {{20, 0}, 116}));
        QVERIFY(!c::isSound(blocks, {{22, 0}, 200}));
    }

    void anOutputOverlapsItsInput()
    {
        // A pixel is written while the one a row and a pixel before it is still being read.
        QCOMPARE(footprint(quantized(chain(1)), {}).arenaBytes, (16 * 16 + 16 + 2) * 8);
    }

    void concatenationsAndReshapesAreFree_data()
    {
        QTest::addColumn<int>("axis");
        QTest::newRow("rows") << 1;
        QTest::newRow("channels") << 3;
    }
    void concatenationsAndReshapesAreFree()
    {
        QFETCH(int, axis);
        const QFormat usual = QFormat::parse("Q2.5");
        const Program alike = quantized(branches(axis), {{"branch1", usual}, {"branch2", usual}, {"joined", usual}});
        const c::Blueprint blueprint = c::makeBlueprint(alike, {});
        QVERIFY(isFree(blueprint, "joined"));
        QVERIFY(isFree(blueprint, "flat"));
        QCOMPARE(blueprint.arena.bytes, 72 + 360);

        const Program rescaled = quantized(branches(axis), {{"branch1", QFormat::parse("UQ1.7")}, {"joined", usual}});
        QCOMPARE(footprint(rescaled, {}).arenaBytes, 72 + 360);
        VerifySettings settings;
        settings.measure = false;
        QCOMPARE(faultOf(verify(rescaled, {}, settings)), "");
        SKIP_WITHOUT_CORTEX_M();
        QCOMPARE(faultOf(verify(alike, {.target = Target::CortexM55}, settings)), "");
    }

    void aLayoutTakesThePlaceOfATranspose()
    {
        Builder builder;
        builder.setLayer("x");
        const NodeId x = builder.input("x", {1, 3, 6, 5});
        builder.setLayer("conv");
        const NodeId y = builder.conv(builder.transpose(x, {0, 2, 3, 1}), someWeights({4, 3, 3, 3}), sameWindow());
        builder.output("y", builder.transpose(y, {0, 3, 1, 2}));
        Graph graph = std::move(builder).finish();
        graph.inputs[0].channelAxis = graph.outputs[0].channelAxis = 1;
        const Program program = quantized(std::move(graph));
        QCOMPARE(functionCount(program, {}), 3);
        QCOMPARE(functionCount(program, {.layout = Layout::Hwc}), 1);
        const Dataset samples = randomSamples(*program.graph, 2, 5);
        QCOMPARE(faultOf(verify(program, {.layout = Layout::Hwc}, &samples)), "");
    }

    void equalKernelsAndConstantsAreStoredOnce()
    {
        const Program program = inFloat(chain(3, true));
        QCOMPARE(functionCount(program, {}), 1);
        QCOMPARE(footprint(program, {}).constantBytes, (std::vector<std::int64_t>{0, (576 + 8) * 4, 0, 0}));
    }

    void optimizingForSizeTakesLessFlashAndRam()
    {
        SKIP_WITHOUT_CORTEX_M();
        const Program program = quantized(chain(2));
        const Verification fast = verify(program, {.target = Target::CortexM4});
        const Verification small = verify(program, {.target = Target::CortexM4, .optimize = Optimize::Size});
        QCOMPARE(faultOf(small), "");
        QVERIFY(small.flashBytes < fast.flashBytes);
        QVERIFY(small.arenaBytes < fast.arenaBytes);
        QVERIFY(small.instructions > fast.instructions);
    }

    void theFootprintErrsHigh()
    {
        SKIP_WITHOUT_CORTEX_M();
        for (const Target target : {Target::Portable, Target::CortexM0, Target::CortexM4, Target::CortexM55}) {
            const Program program = randomProgram(static_cast<unsigned>(target) + 40);
            const Footprint estimate = footprint(program, {.target = target});
            const Verification verification = verify(program, {.target = target});
            QCOMPARE(estimate.arenaBytes, verification.arenaBytes);
            QVERIFY(estimate.flashBytes >= verification.flashBytes);
            QVERIFY(estimate.flashBytes < 2 * verification.flashBytes + 6000);
            for (const ArenaBuffer& buffer : estimate.buffers)
                QVERIFY(buffer.offset + buffer.bytes <= estimate.arenaBytes && buffer.firstUse <= buffer.lastUse);
        }
    }
};

BINPOINT_SUITE(TestCMemory);
#include "test_c_memory.moc"
