#include "model/compose/layers.h"
#include "model/graph/describe.h"
#include "model/passes/passes.h"
#include "model/sim/run.h"
#include "tests/support/random_graph.h"

#include <QTest>

#include <cmath>

using namespace binpoint;

namespace {

Array ramp(const Shape& shape, float scale = 0.1F)
{
    Array array{shape, {}};
    for (int i = 0; i < elementCount(shape); ++i)
        array.values.push_back(scale * std::sin(static_cast<float>(i * i + 1)));
    return array;
}

/// The largest difference between the two graphs' outputs, as a share of the largest output.
double difference(const Graph& a, const Graph& b, unsigned seed = 1)
{
    const Dataset samples = test::randomSamples(a, 3, seed);
    const std::vector<Array> expected = run({std::make_shared<const Graph>(a)}, samples);
    const std::vector<Array> actual = run({std::make_shared<const Graph>(b)}, samples);
    double largest = 1e-3;
    double worst = 0;
    for (std::size_t output = 0; output < expected.size(); ++output) {
        if (expected[output].shape != actual[output].shape)
            return unbounded;
        for (std::size_t i = 0; i < expected[output].values.size(); ++i) {
            largest = std::max<double>(largest, std::abs(expected[output].values[i]));
            worst = std::max<double>(worst, std::abs(expected[output].values[i] - actual[output].values[i]));
        }
    }
    return worst / largest;
}

Graph finished(Builder& builder, NodeId output)
{
    builder.output("y", output);
    return std::move(builder).finish();
}

/// The deployed layers' summaries, or a complaint if deploying changed the results.
QString deployed(const Graph& imported)
{
    const Graph graph = deploy(imported);
    QStringList summaries;
    for (const NodeId id : graph.layers())
        summaries << QString::fromStdString(summary(graph[id]));
    return difference(imported, graph) < 1e-5 ? summaries.join(", ") : "other results";
}

NodeId channelsFirstConv(Builder& builder, const std::string& name, NodeId x, int outputs)
{
    builder.setLayer(name);
    const Weights weights{ramp({outputs, 3, 3, builder.shape(x)[1]}), ramp({outputs}).values};
    return toChannelsFirst(builder, builder.conv(toChannelsLast(builder, x), weights, Window(2)));
}

NodeId channelsFirstNorm(Builder& builder, NodeId x)
{
    builder.setLayer("norm");
    const int channels = builder.shape(x)[1];
    const std::vector<float> some = ramp({channels}).values;
    return batchNorm(builder, x, {{channels, 1, 1}, some, std::vector(channels, 0.5F), {}, some, 1e-3F});
}

} // namespace

class TestPasses : public QObject {
    Q_OBJECT

private slots:
    void randomGraphsKeepTheirResults()
    {
        for (unsigned seed = 0; seed < 500; ++seed) {
            const Graph graph = test::randomGraph(seed);
            QVERIFY2(difference(graph, deploy(graph), seed) < 1e-4, qPrintable(QString::number(seed)));
        }
    }

    void channelsFirstNetworkLosesItsTransposes()
    {
        Builder builder;
        NodeId x = builder.pad(builder.input("x", {1, 1, 8, 8}), {0, 0, 1, 1}, {0, 0, 1, 1});
        x = channelsFirstNorm(builder, channelsFirstConv(builder, "conv", x, 4));
        builder.setLayer("relu");
        x = channelsFirstConv(builder, "second", builder.clamp(x, 0, 6), 3);
        builder.setLayer("dense");
        const Graph imported = finished(builder, builder.dense(builder.reshape(x, {1, 108}), {ramp({5, 108})}));
        QCOMPARE(deployed(imported), "Input, Reshape, Conv 3x3 + ReLU6, Conv 3x3, Reshape, Dense");
        QCOMPARE(imported.inputs[0].channelAxis, 1);

        const Graph graph = deploy(imported);
        QCOMPARE(graph[*graph.find("conv")].name, "conv");
        QCOMPARE(graph.find("norm"), graph.find("conv"));
        QCOMPARE(graph.find("relu"), graph.find("conv"));
        QVERIFY(!graph.find("absent"));
    }

    void batchNormAfterAnActivationFoldsForwardUnlessPaddingFollows()
    {
        for (const int padding : {0, 1}) {
            Builder builder;
            NodeId x = toChannelsFirst(builder, builder.input("x", {1, 8, 8, 2}));
            x = channelsFirstNorm(builder, builder.clamp(channelsFirstConv(builder, "conv", x, 4), 0));
            x = channelsFirstConv(builder, "second", builder.pad(x, {0, 0, padding, 0}, {0, 0, 0, 0}), 3);
            const Graph imported = finished(builder, toChannelsLast(builder, x));
            QCOMPARE(deployed(imported), padding == 0 ? "Input, Conv 3x3 + ReLU, Conv 3x3"
                                                      : "Input, Conv 3x3 + ReLU, DepthwiseConv 1x1, Conv 3x3");
        }
    }

    void aTensorWithTwoReadersIsNotFusedAway()
    {
        Builder builder;
        const NodeId x = builder.dense(builder.input("x", {1, 4}), {ramp({4, 4})});
        QCOMPARE(deployed(finished(builder, builder.sum(builder.clamp(x, 0), x))), "Input, Dense, ReLU, Add");
    }

    void spelledOutGeluBecomesOneCurve()
    {
        Builder builder;
        const NodeId x = builder.input("x", {1, 9});
        const NodeId erf = builder.unary(builder.binary(op::Binary::Kind::Divide, x, builder.scalar(std::sqrt(2.0F))),
                                         {Curve::Kind::Erf});
        const NodeId gelu =
            builder.product(builder.product(x, builder.sum(erf, builder.scalar(1))), builder.scalar(0.5));
        QCOMPARE(deployed(finished(builder, gelu)), "Input, GELU");
    }

    void spelledOutLayerNormBecomesOneNode()
    {
        Builder builder;
        const auto mean = [&](NodeId x) { return builder.reduce(op::Reduce::Kind::Mean, x, {-1}, true); };
        const NodeId x = builder.input("x", {1, 3, 9});
        const NodeId d = builder.difference(x, mean(x));
        const NodeId root =
            builder.unary(builder.sum(mean(builder.product(d, d)), builder.scalar(1e-3F)), {Curve::Kind::Sqrt});
        QCOMPARE(deployed(finished(builder, builder.binary(op::Binary::Kind::Divide, d, root))), "Input, Normalize");
    }

    void aDeadChannelLeavesItsConstantInTheNextBias()
    {
        Weights first{ramp({3, 4}), {0.1F, 0.7F, 0.2F}};
        std::fill_n(first.kernel.values.begin() + 4, 4, 1e-20F);
        Builder builder;
        const Graph imported = finished(
            builder, builder.dense(builder.clamp(builder.dense(builder.input("x", {1, 4}), first), 0), {ramp({2, 3})}));
        QCOMPARE(macs(deploy(imported)), 2 * 4 + 2 * 2);
        QCOMPARE(macs(deploy(imported, {.dropDeadChannels = false})), 3 * 4 + 2 * 3);
        QVERIFY(difference(imported, deploy(imported)) < 1e-6);
    }

    void weightsThatAreNotNumbersAreRefusedByLayer()
    {
        Builder builder;
        builder.setLayer("broken");
        const Graph graph = finished(builder, builder.dense(builder.input("x", {1, 1}), {{{1, 1}, {std::nanf("")}}}));
        try {
            deploy(graph);
            QFAIL("not refused");
        } catch (const Error& error) {
            QVERIFY(QString(error.what()).contains("layer 'broken': its weights hold NaN"));
        }
    }
};

QTEST_GUILESS_MAIN(TestPasses)
#include "test_passes.moc"
