#include "model/calibrate/calibrate.h"
#include "model/calibrate/fit_to_samples.h"
#include "model/compose/layers.h"
#include "model/graph/describe.h"
#include "model/passes/passes.h"
#include "model/quant/lower.h"
#include "model/sim/run.h"
#include "tests/support/model_cases.h"
#include "tests/support/random_graph.h"
#include "tests/support/suites.h"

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
            const double error = std::abs(expected[output].values[i] - actual[output].values[i]);
            worst = std::max<double>(worst, std::isnan(error) ? unbounded : error);
        }
    }
    return worst / largest;
}

Graph fitted(const Graph& imported)
{
    return *fittedToSamples(std::make_shared<const Graph>(deploy(imported)), test::randomSamples(imported, 16, 99));
}

/// Of the default plan, against the graph as it was imported.
double fixedPointSqnr(const Graph& imported, const Dataset& samples)
{
    const Calibration calibration = calibrate(std::make_shared<const Graph>(deploy(imported)), samples, {});
    return test::sqnrOf(run(lower(calibration, makePlan(calibration, {}), {}), samples),
                        run({std::make_shared<const Graph>(imported)}, samples));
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

    void extremeScalesAndMasksKeepTheirResults()
    {
        for (unsigned seed = 0; seed < 300; ++seed) {
            const Graph graph = test::randomExtremeGraph(seed);
            QVERIFY2(difference(graph, deploy(graph), seed) < 1e-4, qPrintable(QString::number(seed)));
            QVERIFY2(difference(graph, fitted(graph), seed) < 1e-4, qPrintable(QString::number(seed)));
        }
    }

    void maskedModelsQuantizeWell_data()
    {
        QTest::addColumn<QString>("form");
        QTest::addColumn<float>("depth");
        for (const char* form : {"added", "subtracted", "chosen", "constant", "input"})
            for (const float depth : {-1e4F, -1e9F, std::numeric_limits<float>::lowest()})
                QTest::addRow("%s %g", form, depth) << form << depth;
        QTest::newRow("chosen -inf") << "chosen" << -unbounded;
        QTest::newRow("constant -inf") << "constant" << -unbounded;
    }

    void maskedModelsQuantizeWell()
    {
        QFETCH(QString, form);
        QFETCH(float, depth);
        Builder builder;
        NodeId scores = builder.dense(builder.input("x", {1, 8}), {ramp({6, 8}, 1)});
        const NodeId keep = builder.input("keep", {1, 6});
        if (form == "added")
            scores = builder.sum(scores, builder.product(opposite(builder, keep), builder.scalar(depth)));
        else if (form == "subtracted")
            scores = builder.difference(scores, builder.product(builder.scalar(-depth), opposite(builder, keep)));
        else if (form == "chosen")
            scores = select(builder, keep, scores, builder.scalar(depth));
        else
            scores = builder.sum(scores, form == "input" ? keep : builder.constant({{6}, {0, 0, 0, 0, depth, depth}}));
        const Graph imported = finished(builder, builder.softmax(scores, -1));

        // Every seventh row is hidden wholly, but for a mild mask in an input, whose depth then stays in the scores.
        const int fewestKept = form == "input" && depth == -1e4F ? 1 : 0;
        Dataset samples = test::randomSamples(imported, 70, 1);
        for (int i = 0; i < std::ssize(samples.inputs[1]); ++i) {
            const float isKept = i % 6 < std::max(fewestKept, i / 6 % 7) ? 1 : 0;
            samples.inputs[1][i] = form == "input" ? (1 - isKept) * depth : isKept;
        }
        const double sqnr = fixedPointSqnr(imported, samples);
        QVERIFY2(sqnr > 20, qPrintable(QString::number(sqnr)));
    }

    void aLargeFactorOnScoresIsNoMask()
    {
        Builder builder;
        const NodeId scores = builder.product(builder.input("x", {1, 2}), builder.scalar(1e5F));
        const Graph graph = fitted(finished(builder, builder.softmax(scores, -1)));
        const float share = run({std::make_shared<const Graph>(graph)}, {1, {{1e-5F, 0}}})[0].values[0];
        QVERIFY(std::abs(share - 1 / (1 + std::exp(-1.0F))) < 1e-5);
    }

    void aCurveThatOnlyLooksLikeSwishIsLeftAlone()
    {
        for (const bool isCapped : {true, false}) {
            Builder builder;
            const NodeId x = builder.input("x", {1, 9});
            const NodeId share = builder.unary(x, {Curve::Kind::Sigmoid});
            const NodeId factor =
                isCapped ? builder.clamp(x, -unbounded, 1e35F) : builder.sum(x, builder.scalar(1e-6F));
            QVERIFY(!deployed(finished(builder, builder.product(factor, share))).contains("Swish"));
        }
    }

    void aFarMeanIsTakenOffBeforeItIsScaled()
    {
        Builder builder;
        const NodeId x = builder.clamp(builder.input("x", {1, 1}), 0);
        const NodeId normal = batchNorm(builder, x, {{1}, {1e7F}, {9}});
        const Graph graph = deploy(finished(builder, builder.dense(normal, {{{1, 1}, {0.7F}}})));
        QCOMPARE(run({std::make_shared<const Graph>(graph)}, {1, {{1e7F + 3}}})[0].values[0], 0.7F);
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
        QCOMPARE(macs(deploy(imported)), 3 * 4 + 2 * 3);
        QCOMPARE(macs(fitted(imported)), 2 * 4 + 2 * 2);
        QVERIFY(difference(imported, fitted(imported)) < 1e-6);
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

BINPOINT_SUITE(TestPasses);
#include "test_passes.moc"
