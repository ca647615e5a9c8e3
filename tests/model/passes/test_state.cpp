#include "model/analysis/error_growth.h"
#include "model/calibrate/calibrate.h"
#include "model/compose/builder.h"
#include "model/graph/state.h"
#include "model/passes/passes.h"
#include "model/sim/run.h"
#include "model/verdict/verdict.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/random_graph.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

using namespace binpoint;
using namespace binpoint::test;

namespace {

/// The curve of the sum of all x so far.
Model integrator(Curve::Kind curve)
{
    Builder builder;
    builder.setLayer("x");
    const NodeId x = builder.input("x", {1, 8});
    builder.setLayer("before");
    const NodeId state = builder.add(op::CallState{{1, 8}}, {});
    builder.setLayer("sum");
    const NodeId sum = builder.sum(state, x);
    builder.setNext(state, sum);
    builder.setLayer("y");
    builder.output("y", builder.unary(sum, {curve}));
    return {.graph = std::make_shared<const Graph>(deploy(std::move(builder).finish()))};
}

/// One state holds a fading sum, which grows large, above the last input times 1/1024.
Graph stackedStates()
{
    Builder builder;
    builder.setLayer("x");
    const NodeId x = builder.input("x", {1, 4});
    builder.setLayer("stack");
    const NodeId state = builder.add(op::CallState{{2, 4}}, {});
    builder.setLayer("large");
    const NodeId large = builder.sum(builder.product(builder.slice(state, 0, 0, 1), builder.scalar(0.9F)), x);
    builder.setLayer("small");
    const NodeId small = builder.product(x, builder.scalar(0x1p-10F));
    builder.setLayer("next");
    builder.setNext(state, builder.concat({large, small}, 0));
    builder.output("large", large);
    builder.setLayer("delayed");
    builder.output("delayed", builder.product(builder.slice(state, 0, 1, 1), builder.scalar(1024)));
    return std::move(builder).finish();
}

} // namespace

class TestState : public QObject {
    Q_OBJECT

private slots:
    void passesLeaveStreamingGraphsAsTheyWere()
    {
        for (unsigned seed = 0; seed < 200; ++seed) {
            const auto saved = std::make_shared<const Graph>(randomStreamingGraph(seed));
            const auto deployed = std::make_shared<const Graph>(deploy(*saved));
            const Dataset calls = randomSamples(*saved, 12, seed);
            QVERIFY2(relativeError({run({deployed}, calls)[0]}, {run({saved}, calls)[0]}) < 1e-4,
                     qPrintable(QString("seed %1").arg(seed)));
        }
    }

    void aStateAndItsNextValueHaveOneFormat()
    {
        for (const char* name : {"explicit-state-cache", "explicit-state-lstm"}) {
            const Project project = quantizedCase(sourcePath("tests/data/faults") / name / "model.onnx");
            const Graph& graph = *project.calibration->graph;
            QCOMPARE(graph.inputs.size() + graph.outputs.size(), 2U);
            QCOMPARE(stateGroups(graph).size(), 2U);
            for (NodeId id = 0; id < graph.size(); ++id)
                QVERIFY(!graph[id].is<op::CallState>() ||
                        project.plan.nodes[id].format == project.plan.nodes[graph[id].inputs[0]].format);
        }
    }

    void stackedStatesGetFormatsOfTheirOwn()
    {
        const Model model{.graph = std::make_shared<const Graph>(deploy(stackedStates()))};
        const Dataset calls = randomSamples(*model.graph, 200, 1);
        const Project project = calibrated({.choices = {{Method::MinMax}}}, model, calls);
        QCOMPARE_GT(
            worstSqnr(fixedOutputs(project, calls), run({std::make_shared<const Graph>(stackedStates())}, calls)), 30);
    }

    void aRunningSumOutlastsItsCalibration()
    {
        const Model model = integrator(Curve::Kind::Tanh);
        const Dataset longRun = randomSamples(*model.graph, 4000, 2);
        const Project project = calibrated({.choices = {{.method = Method::MinMax, .activationBits = 16}}}, model,
                                           randomSamples(*model.graph, 100, 1));
        QCOMPARE(project.plan.nodes[model.graph->find("sum").value()].format.bits, 32);
        QCOMPARE_GT(worstSqnr(fixedOutputs(project, longRun), run({model.graph}, longRun)), 30);
    }

    void theVerdictNoticesAnErrorThatGrows()
    {
        const Model model = integrator(Curve::Kind::Sin);
        Dataset samples = randomSamples(*model.graph, 400, 1);
        for (float& value : samples.inputs[0]) // a bias that 8 bits round away
            value = std::round(value * 16) / 16 + 1e-4F;
        const auto calls = std::make_shared<const Dataset>(samples);
        const Project project =
            calibrated({.choices = {{.method = Method::MinMax}, {{{"y", QFormat::parse("Q1.14")}}}}}, model, samples);
        const Verdict verdict = verdictOn(project, samples, outcomeOf(project, calls));
        QCOMPARE(verdict.grade(), Grade::Doubtful);
        VERIFY_CONTAINS(QString::fromStdString(verdict.findings[0].warning.text), "grows from call to call");
    }

    void aSteadyErrorIsNoGrowth()
    {
        const Path file = sourcePath("tests/data/faults/explicit-state-lstm/model.onnx");
        const Project project = quantizedCase(file);
        const Graph& graph = *project.calibration->graph;
        const Outcome outcome = outcomeOf(project, std::make_shared<const Dataset>(caseInputs(file, graph)));
        QVERIFY(outcome.comparison.samples >= 64 && !errorGrowth(graph, outcome.comparison));
    }
};

BINPOINT_SUITE(TestState);
#include "test_state.moc"
