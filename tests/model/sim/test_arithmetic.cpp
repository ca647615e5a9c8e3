#include "model/calibrate/calibrate.h"
#include "model/compose/builder.h"
#include "model/passes/passes.h"
#include "model/program/rounding.h"
#include "model/quant/integer_weights.h"
#include "model/quant/lower.h"
#include "model/sim/kernels.h"
#include "model/sim/run.h"
#include "tests/support/random_program.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <QTest>

using namespace binpoint;
using Integers = std::vector<int>;
using Reals = std::vector<float>;

namespace {

/// A graph of the layers "a" and maybe "b" (the inputs) and "y", with the formats pinned.
class Bench {
public:
    explicit Bench(std::vector<Reals> inputs) : m_samples{1, std::move(inputs)}
    {
        for (std::size_t i = 0; i < m_samples.inputs.size(); ++i)
            builder.input(i == 0 ? "a" : "b", {1, static_cast<int>(m_samples.inputs[i].size())});
        builder.setLayer("y");
    }

    Program program(NodeId output, const std::map<std::string, std::string>& formats, const char* weights = nullptr)
    {
        builder.output("y", output);
        Choices choices{{Method::MinMax}};
        for (const auto& [layer, format] : formats)
            choices.overrides.outputs[layer] = QFormat::parse(format);
        if (weights)
            choices.overrides.weights["y"] = QFormat::parse(weights);
        const Calibration calibration =
            calibrate(std::make_shared<const Graph>(deploy(std::move(builder).finish())), m_samples, choices);
        return lower(calibration, makePlan(calibration, choices), choices.settings);
    }

    Integers integers(const Program& program) const
    {
        FixedSimulator simulator = fixedSimulator(program);
        setInputs(simulator, program, m_samples, 0);
        simulator.run();
        return {simulator.output(0).begin(), simulator.output(0).end()};
    }

    Integers integers(NodeId output, const std::map<std::string, std::string>& formats, const char* weights = nullptr)
    {
        return integers(program(output, formats, weights));
    }

    Builder builder;

private:
    Dataset m_samples;
};

/// How far, in steps of its format, a node's integers lie from the float operation on the same operands and weights.
double stepsFromFloat(const Program& program, FixedSimulator& simulator, NodeId id)
{
    Graph graph = *program.graph;
    const Arithmetic& arithmetic = program.arithmetic[id];
    if (const auto* weights = std::get_if<IntegerWeights>(&arithmetic.rule))
        graph[id].setWeights(
            realWeights(*weights, graph[id].weights()->kernel.shape, program.format(graph[id].inputs[0])));
    std::vector<Reals> operands;
    std::vector<const float*> pointers;
    for (const NodeId input : graph[id].inputs) {
        Reals& reals = operands.emplace_back();
        for (const std::int32_t value : simulator.values(input))
            reals.push_back(static_cast<float>(value * program.format(input).step()));
        pointers.push_back(reals.data());
    }
    Reals expected(graph[id].size());
    floatKernel(graph, id)(pointers, expected);
    double worst = 0;
    for (std::size_t i = 0; i < expected.size(); ++i)
        worst = std::max<double>(worst, std::abs(arithmetic.format.quantize(expected[i]) - simulator.values(id)[i]));
    return worst;
}

} // namespace

class TestArithmetic : public QObject {
    Q_OBJECT

private slots:
    void formatsReadAndPrint()
    {
        QCOMPARE(QFormat::parse("Q3.4"), (QFormat{8, 4, true}));
        QCOMPARE(QFormat::parse("Q7"), (QFormat{8, 7, true}));
        QCOMPARE(QFormat::parse("q15"), (QFormat{16, 15, true}));
        QCOMPARE(QFormat::parse("Q31"), (QFormat{32, 31, true}));
        VERIFY_REFUSED(QFormat::parse("Q12"), "such as Q3.12");
        QCOMPARE(QFormat::parse("UQ3.5"), (QFormat{8, 5, false}));
        QCOMPARE(QFormat::parse(" q3.12 "), (QFormat{16, 12, true}));
        for (const char* text : {"Q-1.8", "Q9.-2", "UQ0.16"})
            QCOMPARE(QFormat::parse(text).text(), text);
        VERIFY_CONTAINS(test::refusal([] { QFormat::parse("Q4.4"); }), "9 bits with its sign");
        VERIFY_CONTAINS(test::refusal([] { QFormat::parse("Q107.-100"); }), "out of range");
        for (const char* text : {"", "3.4", "Q3.", "Q3.4x", "Q99999999999.4"})
            VERIFY_CONTAINS(test::refusal([&] { QFormat::parse(text); }), "is not a format");
    }

    void tiesGoUpAndValuesSaturate()
    {
        const QFormat whole{8, 0};
        Integers rounded;
        for (const double real : {0.5, -0.5, -1.5, 2.5, 0.49999999999999994, 1e30, -1e30, std::nan("")})
            rounded.push_back(whole.quantize(real));
        QCOMPARE(rounded, (Integers{1, 0, -1, 3, 0, 127, -128, 0}));
        QCOMPARE(rescale(-6, 2), -1);
        QCOMPARE(rescale(6, 2), 2);
        QCOMPARE(rescale(-7, 2), -2);
    }

    void aLeftShiftSaturates()
    {
        Bench bench({{1, -1, 9, -9}});
        QCOMPARE(bench.integers(0, {{"a", "Q7.0"}, {"y", "Q3.4"}}), (Integers{16, -16, 127, -128}));
    }

    void aSumIsRoundedOnce()
    {
        // Rounding each operand first would give 2, 0 and 127.
        Bench bench({{0.5, -0.5, 100}, {0.5, -0.0625, 3}});
        QCOMPARE(bench.integers(bench.builder.sum(0, 1), {{"a", "Q6.1"}, {"b", "Q3.4"}, {"y", "Q7.0"}}),
                 (Integers{1, -1, 67}));
    }

    void aQuotientIsRoundedExactly()
    {
        Bench bench({{1, -1, 7, -7}, {8, 8, 3, 3}});
        QCOMPARE(bench.integers(bench.builder.binary(op::Binary::Kind::Divide, 0, 1),
                                {{"a", "Q7.0"}, {"b", "Q7.0"}, {"y", "Q5.2"}}),
                 (Integers{1, 0, 9, -9}));
    }

    void anAverageHasItsOwnFormat()
    {
        Bench bench({{1, 1, 2}});
        QCOMPARE(
            bench.integers(bench.builder.reduce(op::Reduce::Kind::Mean, 0, {1}, true), {{"a", "Q7.0"}, {"y", "UQ1.7"}}),
            Integers{171});
    }

    void aWeightOfExactlyAPowerOfTwoDoesNotWrap()
    {
        Bench bench({{3, 4}});
        QCOMPARE(bench.integers(bench.builder.dense(0, {{{2, 2}, {1, 0, 0, -2}}}), {{"a", "Q7.0"}, {"y", "Q7.0"}}),
                 (Integers{3, -8}));
    }

    void aBiasFinerThanTheAccumulatorIsRounded()
    {
        Bench bench({Reals{3}});
        const NodeId y = bench.builder.dense(0, {{{3, 1}, {1, 1, 1}}, {0.001F, 0.3F, -0.7F}});
        QCOMPARE(bench.integers(y, {{"a", "Q7.0"}, {"y", "Q5.2"}}, "Q6.1"), (Integers{12, 14, 10}));
    }

    void zeroAndVanishingChannelsKeepTheirBias()
    {
        Bench bench({{1, 2}});
        const Program program =
            bench.program(bench.builder.dense(0, {{{3, 2}, {0, 0, 1e-30F, 0, 1, 1}}, {1.25F, -5, 0}}), {{"y", "Q3.4"}});
        QCOMPARE(bench.integers(program), (Integers{20, -80, 48}));
        QCOMPARE(program.arithmetic.back().accumulatorBits, 32);
    }

    void aTensorOfZerosGetsAnOrdinaryFormat()
    {
        Bench bench({{0, 0}});
        const Program program = bench.program(bench.builder.dense(0, {{{1, 2}, {0, 0}}}), {});
        QCOMPARE(program.arithmetic.back().format.text(), "Q0.7");
        QCOMPARE(bench.integers(program), Integers{0});
    }

    void theAccumulatorWidensOnlyWhenItMust()
    {
        for (const int depth : {2, 3}) {
            Bench bench({Reals(depth, -1)});
            const Program program = bench.program(bench.builder.dense(0, {{{1, depth}, Reals(depth, 0.9F)}}),
                                                  {{"a", "Q0.15"}, {"y", "Q2.13"}}, "Q0.15");
            QCOMPARE(program.arithmetic.back().accumulatorBits, depth == 2 ? 32 : 64);
            QCOMPARE(bench.integers(program), Integers{depth == 2 ? -14745 : -22118});
        }
    }

    void sigmoidHonoursAFineInputFormat()
    {
        Bench bench({{0.1240234375F, -0.0625, 0}});
        QCOMPARE(bench.integers(bench.builder.unary(0, {Curve::Kind::Sigmoid}), {{"a", "Q-3.10"}, {"y", "UQ0.8"}}),
                 (Integers{136, 124, 128}));
    }

    void softmaxHonoursItsInputFormat()
    {
        Bench bench({{1, 2, 3}});
        QCOMPARE(bench.integers(bench.builder.softmax(0, 1), {{"a", "Q3.4"}}), (Integers{23, 63, 170}));
    }

    void aMergeLeavesItsOperandsFormatsAlone()
    {
        Bench bench({{0.1F, -0.2F}, {50, 3}});
        const NodeId scaled = bench.builder.dense(0, {{{2, 2}, {1, 0, 0, 1}}});
        const Program program = bench.program(bench.builder.concat({bench.builder.sum(0, 1), scaled}, 1), {});
        QCOMPARE(program.format(0).text(), "Q-2.9");
        QCOMPARE(program.format(1).text(), "UQ6.2");
        QCOMPARE(bench.integers(program), (Integers{100, 6, 0, 0}));
    }

    void everyNodeRoundsWhatFloatComputes()
    {
        int checked = 0;
        for (unsigned seed = 0; seed < 200; ++seed) {
            const Program program = test::randomProgram(seed);
            const Graph& graph = *program.graph;
            FixedSimulator simulator = fixedSimulator(program);
            setInputs(simulator, program, test::randomSamples(graph, 1, seed + 1), 0);
            simulator.run([&](NodeId id, std::span<std::int32_t>) {
                const Node& node = graph[id];
                const bool interpolates = node.is<op::Unary, op::Softmax, op::Normalize, op::Interpolate>();
                const auto isNarrow = [&](NodeId tensor) { return program.format(tensor).bits == 8; };
                // Tables and reciprocals are precise to a step of an ordinary 8-bit format, not of a wildly fine one.
                const bool approximate = (interpolates && !isNarrow(node.inputs[0])) ||
                                         program.format(id).fraction > (interpolates ? 11 : 20);
                if (node.inputs.empty() || node.is<op::StepInput, op::StepOutput, op::LoopState, op::CallState>() ||
                    approximate || (node.is<op::Binary>() && node.as<op::Binary>()->kind == op::Binary::Kind::Divide))
                    return;
                ++checked;
                QVERIFY2(stepsFromFloat(program, simulator, id) <= 1,
                         qPrintable(QString("seed %1, %2").arg(seed).arg(node.name.c_str())));
            });
        }
        QVERIFY(checked > 1000);
    }

    void vectorInstructionsChangeNothing()
    {
        for (unsigned seed = 0; seed < 100; ++seed) {
            const Program program = test::randomProgram(seed);
            const Dataset samples = test::randomSamples(*program.graph, 2, seed);
            const std::vector<Array> usual = run(program, samples);
            qputenv("BINPOINT_NO_AVX2", "1");
            const std::vector<Array> plain = run(program, samples);
            qunsetenv("BINPOINT_NO_AVX2");
            QVERIFY2(usual == plain, qPrintable(QString::number(seed)));
        }
    }
};

BINPOINT_SUITE(TestArithmetic);
#include "test_arithmetic.moc"
