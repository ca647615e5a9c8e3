#include "model/analysis/comparison.h"
#include "model/calibrate/calibrate.h"
#include "model/calibrate/equalize.h"
#include "model/calibrate/measure.h"
#include "model/compose/builder.h"
#include "model/passes/passes.h"
#include "model/side_file/side_file.h"
#include "model/sim/run.h"
#include "tests/support/example.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/random_graph.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <QTest>

#include <random>

using namespace binpoint;

namespace {

/// The format that a method gives to a model input with these values.
std::string formatFor(Method method, auto distribution, int bits = 8)
{
    constexpr int count = 200'000;
    std::mt19937 engine(7);
    Dataset samples{1, {std::vector<float>(count)}};
    std::ranges::generate(samples.inputs[0], [&] { return static_cast<float>(distribution(engine)); });
    Builder builder;
    builder.output("y", builder.input("x", {1, count}));
    const Choices choices{{method, Profile::Native, bits}};
    return makePlan(calibrate(std::make_shared<const Graph>(deploy(std::move(builder).finish())), samples, choices),
                    choices)
        .nodes[0]
        .format.text();
}

} // namespace

class TestCalibration : public QObject {
    Q_OBJECT

    test::Example m_example;

    double sqnrOf(const Project& project) const
    {
        return Comparator(project.calibration->graph, m_example.test, 0)
            .compare(fixedProgram(project), {.layers = false})
            .sqnrDb;
    }

private slots:
    void gaussianTailsAreWorthClipping()
    {
        const std::normal_distribution<double> gaussian;
        QCOMPARE(formatFor(Method::MinMax, gaussian), "Q3.4");
        QCOMPARE(formatFor(Method::Kld, gaussian), "Q2.5");
        QCOMPARE(formatFor(Method::Mse, gaussian), "Q2.5");
        QCOMPARE(formatFor(Method::Mse, gaussian, 16), "Q4.11");
    }

    void moreSamplesCostLittle()
    {
        const Path folder = test::sourcePath("tests/data/faults/more-samples-worse");
        const Model model = importRunnableModel(folder / "model.onnx");
        const Project project = calibrated({}, model, loadDataset({{folder / "calib-2048.npy"}}, *model.graph));
        const Dataset inputs = test::caseInputs(folder / "model.onnx", *model.graph);
        QCOMPARE_GT(test::sqnrOf(run(fixedProgram(project), inputs), test::caseOutputs(folder / "model.onnx")), 40);
    }

    void uniformValuesAreNot()
    {
        for (const Method method : {Method::MinMax, Method::Kld, Method::Mse}) {
            QCOMPARE(formatFor(method, std::uniform_real_distribution(-2.9, 2.9)), "Q2.5");
            QCOMPARE(formatFor(method, std::uniform_real_distribution(0.0, 2.9)), "UQ2.6");
        }
    }

    void aConstantBackgroundDoesNotMisleadKld()
    {
        QCOMPARE(formatFor(Method::Kld,
                           [](std::mt19937& engine) {
                               return engine() % 2 == 0 ? 0.1 : std::exponential_distribution(1.0)(engine);
                           }),
                 "UQ3.5");
    }

    /// Each channel of its first convolution answers the black background with a value of its own.
    void kldStaysNearMinMaxOnTheExample()
    {
        const Project project = calibrated({.choices = {{Method::Kld}}}, m_example.model, m_example.calibration);
        QCOMPARE_GT(sqnrOf(project), sqnrOf(replanned(project, {{Method::MinMax}})) - 1);
    }

    void kldStillClipsAnOutlier()
    {
        const auto values = [count = 0](std::mt19937& engine) mutable {
            return ++count == 1 ? 30 : std::normal_distribution<double>()(engine);
        };
        QCOMPARE(formatFor(Method::MinMax, values), "Q5.2");
        QCOMPARE_NE(formatFor(Method::Kld, values), "Q5.2");
    }

    void aMaximumOfExactlyAPowerOfTwoFits()
    {
        const auto pixel = [](std::mt19937& engine) { return static_cast<double>(engine() % 256) / 255; };
        QCOMPARE(formatFor(Method::MinMax, pixel), "UQ1.7");
        QCOMPARE(formatFor(Method::Mse, pixel), "UQ0.8");
        QCOMPARE(formatFor(Method::MinMax, [&](std::mt19937& engine) { return -pixel(engine); }), "Q0.7");
    }

    void theNumberOfThreadsChangesNothing()
    {
        qputenv("BINPOINT_THREADS", "1");
        const std::string alone = sideFileBytes(*m_example.quantized().calibration);
        qputenv("BINPOINT_THREADS", "5");
        const std::string shared = sideFileBytes(*m_example.quantized().calibration);
        qunsetenv("BINPOINT_THREADS");
        QVERIFY(alone == shared);
    }

    void autoBeatsThePlainMethodsAndSaysHow()
    {
        const Project automatic = m_example.quantized();
        const Project plain = m_example.quantized({{Method::Mse}});
        QVERIFY(sqnrOf(automatic) > sqnrOf(plain) + 3);
        QVERIFY(std::ranges::count(automatic.calibration->techniques, true, &Technique::applied) >= 3);
        QVERIFY(plain.calibration->graph == m_example.model.graph && plain.calibration->refinements.empty());
    }

    void equalizationKeepsTheOutputs()
    {
        int equalized = 0;
        for (unsigned seed = 0; seed < 70; ++seed) {
            const auto graph = std::make_shared<const Graph>(deploy(test::randomGraph(seed)));
            const Dataset samples = test::randomSamples(*graph, 4, seed);
            const Calibration calibration = calibrate(graph, samples, {});
            equalized += calibration.graph != graph ? 1 : 0;
            const std::vector<Array> expected = run({graph}, samples);
            const std::vector<Array> actual = run({calibration.graph}, samples);
            for (std::size_t i = 0; i < expected.size(); ++i)
                QVERIFY2(
                    std::ranges::equal(expected[i].values, actual[i].values,
                                       [](float a, float b) { return std::abs(a - b) < 1e-3 * (1 + std::abs(a)); }),
                    qPrintable(QString::number(seed)));
        }
        QVERIFY(equalized > 5);
    }

    /// Directly, since `auto` would leave out a rewrite that does harm.
    void everySpaceCanBeRescaled()
    {
        int curves = 0;
        int constants = 0;
        for (unsigned seed = 0; seed < 300; ++seed) {
            const auto graph = std::make_shared<const Graph>(deploy(test::randomGraph(seed)));
            const Dataset samples = test::randomSamples(*graph, 4, seed);
            const std::vector<TensorStatistics> tensors = measureTensors(graph, samples, {});
            const std::vector<ChannelSpace> spaces = channelSpaces(*graph, {});
            for (const ChannelSpace& space : spaces)
                for (const NodeId id : space.makers) {
                    curves += (*graph)[id].is<op::Unary>() ? 1 : 0;
                    constants += (*graph)[id].is<op::Binary, op::Constant>() ? 1 : 0;
                }
            const auto scaled = std::make_shared<const Graph>(
                withFilledRanges(withEvenChannels(*graph, spaces, tensors, 0.8), spaces, tensors));
            QVERIFY2(test::relativeError(run({scaled}, samples), run({graph}, samples)) < 1e-3,
                     qPrintable(QString::number(seed)));
        }
        QVERIFY2(curves > 0 && constants > 0, qPrintable(QString("%1, %2").arg(curves).arg(constants)));
    }

    void aRectifierIsLiftedOutOfItsSign()
    {
        using enum Curve::Kind;
        for (const Curve curve :
             {Curve{Swish}, {HardSwish}, {Mish}, {Gelu}, {GeluTanh}, {Elu, 0.5}, {Selu, 0.6F, 1.05F}}) {
            double least = 0;
            for (int step = 0; step < 20'000; ++step)
                least = std::min(least, curve(-0.001 * step));
            QVERIFY(std::abs(least + curve.dip()) < 2e-4);

            Builder builder;
            const NodeId rectified = builder.unary(builder.input("x", {1, 3}), curve);
            builder.output("y", builder.dense(rectified, {{{1, 3}, {1, -2, 0.5}}, {0.25}}));
            const auto graph = std::make_shared<const Graph>(deploy(std::move(builder).finish()));
            const Dataset samples{2, {{-1, 3, -4, 2, -0.5, 1}}};
            const auto lifted = std::make_shared<Graph>(*graph);
            QVERIFY(liftRectifiers(*lifted, channelSpaces(*graph, {}), measureTensors(graph, samples, {})));
            QCOMPARE_LT(test::relativeError(run({lifted}, samples), run({graph}, samples)), 1e-5);
            QVERIFY(!makePlan({lifted, 2, measureTensors(lifted, samples, {})}, {}).nodes[1].format.isSigned);
        }
    }

    void aPinnedTensorIsNeverEqualized()
    {
        const Graph& graph = *m_example.model.graph;
        const auto mayRescale = [&](const char* layer, const Overrides& overrides) {
            return std::ranges::any_of(channelSpaces(graph, {.overrides = overrides}), [&](const ChannelSpace& space) {
                return std::ranges::count(space.tensors, *graph.find(layer)) > 0;
            });
        };
        const FormatMap pin{{"/4/Conv", QFormat::parse("Q3.4")}};
        QVERIFY(mayRescale("/4/Conv", {}) && mayRescale("/0/Conv", {pin}));
        QVERIFY(!mayRescale("/4/Conv", {pin}) && !mayRescale("/0/Conv", {{}, pin}));
        QVERIFY(!mayRescale("image", {}) && !mayRescale("/12/Gemm", {}));
    }

    void eightBitsThatAreAskedForHoldBetweenLayers()
    {
        const Project project = m_example.quantized({withWidths({}, 8)});
        const Graph& graph = *project.calibration->graph;
        for (const NodeId id : graph.layers()) {
            const bool isPort = graph.isOutput(id) || graph[computingNode(graph, id)].is<op::Input>();
            QVERIFY(isPort || project.plan.nodes[id].format.bits == 8);
            QCOMPARE(project.plan.nodes[id].weights.bits, 8);
            QVERIFY(graph[id].clamp.low != 0 || !project.plan.nodes[id].format.isSigned);
        }
        QVERIFY(describe(project.plan.problems.at(0)).find("unsigned") != std::string::npos);
    }

    void anOverflowNamesItsLayerAndSample()
    {
        Builder builder;
        const NodeId x = builder.input("x", {1, 1});
        builder.setLayer("grow");
        builder.output("y", builder.unary(x, {Curve::Kind::Exp}));
        const auto graph = std::make_shared<const Graph>(deploy(std::move(builder).finish()));
        VERIFY_CONTAINS(test::refusal([&] {
                            calibrate(graph, {3, {{1, 2, 1000}}}, {});
                        }),
                        "layer 'grow' gives NaN or infinity for sample 2");
    }

    void itCanBeCancelled()
    {
        const Progress stopHalfway([](const std::string&, double done) { return done < 0.5; });
        QVERIFY_THROWS_EXCEPTION(Cancelled, calibrate(m_example.model.graph, m_example.calibration, {}, stopHalfway));
    }
};

BINPOINT_SUITE(TestCalibration);
#include "test_calibration.moc"
