#include "model/analysis/diagnosis.h"
#include "model/calibrate/calibrate.h"
#include "model/compose/builder.h"
#include "model/data/subsets.h"
#include "model/passes/passes.h"
#include "model/quant/lower.h"
#include "model/sim/run.h"
#include "tests/support/example.h"
#include "tests/support/random_graph.h"
#include "tests/support/suites.h"

#include <QTest>

using namespace binpoint;

namespace {

Project withShift(const Project& project, NodeId id, int shift)
{
    const Graph& graph = *project.calibration->graph;
    QFormat format = project.plan.nodes[id].format;
    format.fraction += shift;
    return replanned(project, withOutputFormat(project.choices, graph, graph[id].name, format));
}

bool sameFigures(const Comparison& a, const Comparison& b)
{
    return a.fixedOutputs == b.fixedOutputs && a.sqnrDb == b.sqnrDb &&
           std::ranges::equal(a.layers, b.layers, {}, &LayerComparison::sqnrDb, &LayerComparison::sqnrDb) &&
           std::ranges::equal(a.layers, b.layers, {}, &LayerComparison::clippedShare, &LayerComparison::clippedShare);
}

/// Stands in for an exporter: the weights' bytes, and the largest tensor's.
MemoryUse simpleMeter(const Program& program)
{
    MemoryUse use;
    for (const NodeId id : program.graph->layers()) {
        if (const auto* weights = std::get_if<IntegerWeights>(&program.arithmetic[id].rule))
            use.flashBytes += std::ssize(weights->kernel) * weights->bits / 8;
        use.ramBytes = std::max<std::int64_t>(use.ramBytes, (*program.graph)[id].size() * program.format(id).bits / 8);
    }
    return use;
}

} // namespace

class TestAnalysis : public QObject {
    Q_OBJECT

    test::Example m_example;
    Project m_project = m_example.quantized();
    Dataset m_some = thinned(*m_example.test, 40, *m_example.model.graph);

    Comparison compared(const Project& project) const
    {
        return Comparator(project.calibration->graph, m_example.test).compare(fixedProgram(project));
    }
    TuneResult tuned(const Project& project, const TuneGoal& goal) const
    {
        return tune(*project.calibration, project.choices, m_some, goal, simpleMeter);
    }

private slots:
    void figuresFollowTheirDefinitions()
    {
        const Comparison comparison = compared(m_project);
        const std::vector<float> floats = run(floatProgram(m_example.model.graph), *m_example.test)[0].values;
        const std::vector<float> fixed = run(fixedProgram(m_project), *m_example.test)[0].values;
        double signal = 0;
        double noise = 0;
        int right = 0;
        for (std::size_t i = 0; i < floats.size(); ++i) {
            signal += floats[i] * floats[i];
            noise += std::pow(floats[i] - fixed[i], 2);
            right +=
                i % 10 == 0 && std::max_element(&fixed[i], &fixed[i] + 10) - &fixed[i] == m_example.test->labels[i / 10]
                    ? 1
                    : 0;
        }
        QVERIFY(comparison.fixedOutputs[0].values == fixed);
        QVERIFY(std::abs(comparison.sqnrDb - 10 * std::log10(signal / noise)) < 0.01);
        QCOMPARE(*comparison.fixedAccuracyPct, 100.0 * right / comparison.samples);
        QVERIFY(comparison.agreementPct > 98);
    }

    void aSingleSigmoidOutputIsAYesOrNo()
    {
        Builder builder;
        builder.output("y", builder.unary(builder.input("x", {1, 1}), {Curve::Kind::Sigmoid}));
        const auto samples = std::make_shared<const Dataset>(Dataset{4, {{-3, -0.5, 0.5, 3}}, {0, 1, 1, 1}});
        const Calibration calibration =
            calibrate(std::make_shared<const Graph>(deploy(std::move(builder).finish())), *samples, {});
        const Comparison comparison =
            Comparator(calibration.graph, samples).compare(lower(calibration, makePlan(calibration, {}), {}));
        QCOMPARE(comparison.fixedClasses, (std::vector{0, 0, 1, 1}));
        QCOMPARE(*comparison.floatAccuracyPct, 75.0);
    }

    void recomputingOnlyWhatChangedGivesTheSameFigures()
    {
        for (unsigned seed = 0; seed < 60; ++seed) {
            const Model model{.graph = std::make_shared<const Graph>(deploy(test::randomGraph(seed)))};
            const auto samples = std::make_shared<const Dataset>(test::randomSamples(*model.graph, 6, seed));
            Project project = calibrated({.choices = {{Method::Mse}}}, model, *samples);
            Comparator cached(model.graph, samples, seed % 2 == 0 ? Comparator::defaultCacheBytes : 30'000);
            const std::vector<NodeId> layers = model.graph->layers();
            for (unsigned edit = 0; edit < 4; ++edit) {
                if (const NodeId id = layers[(seed + 5 * edit) % layers.size()]; !(*model.graph)[id].isIndex)
                    project = withShift(project, id, 1);
                const Program program = fixedProgram(project);
                const CompareOptions options{edit == 1 ? 3 : 6, edit != 2};
                QVERIFY2(sameFigures(cached.compare(program, options),
                                     Comparator(model.graph, samples, 0).compare(program, options)),
                         qPrintable(QString::number(seed)));
            }
        }
    }

    void aDamagedLayerHeadsTheDiagnosisAndIsRepaired()
    {
        const NodeId id = *m_project.calibration->graph->find("/4/Conv");
        const Project narrow = replanned(m_project, {withWidths({}, 8)});
        for (const int shift : {-3, 3}) {
            const Project damaged = withShift(narrow, id, shift);
            const Diagnosis diagnosis = diagnose(*damaged.calibration, damaged.choices, damaged.plan, m_some);
            const CausedError& worst = diagnosis.layers.at(0);
            QCOMPARE(worst.node, id);
            QVERIFY(worst.activationsDb < worst.weightsDb);
            QCOMPARE(worst.clippingDb<worst.roundingDb, shift> 0);
            QCOMPARE(diagnosis.suggestions.at(0).flag, "--set /4/Conv=auto");
            QCOMPARE(replanned(damaged, diagnosis.suggestions[0].choices).plan, narrow.plan);
        }
    }

    void tuneReachesAnSqnrWithoutWideningEverything()
    {
        const double wanted = compared(m_project).sqnrDb + 4;
        const TuneResult result = tuned(m_project, {.minSqnrDb = wanted});
        QCOMPARE(result.shortfall, "");
        Choices choices = m_project.choices;
        choices.tuning = result.curve.at(result.chosen).tuning;
        QVERIFY(compared(replanned(m_project, choices)).sqnrDb > wanted - 1);
        const Project wide = replanned(m_project, {{.activationBits = 16, .weightBits = 16}});
        QVERIFY(result.curve[result.chosen].wideBytes < wideBytes(*wide.calibration->graph, wide.plan) / 2);
    }

    void tuneKeepsToBudgetsAndPins()
    {
        const NodeId id = *m_project.calibration->graph->find("/4/Conv");
        const Project pinned = withShift(m_project, id, -1);
        const MemoryUse before = simpleMeter(fixedProgram(pinned));
        const TuneResult result =
            tuned(pinned, {.maxFlashBytes = before.flashBytes + 1000, .maxRamBytes = before.ramBytes});
        const TunePoint& point = result.curve.at(result.chosen);
        QCOMPARE(result.shortfall, "");
        QVERIFY(point.memory.flashBytes > before.flashBytes && point.memory.flashBytes <= before.flashBytes + 1000);
        QCOMPARE(point.memory.ramBytes, before.ramBytes);
        QVERIFY(!point.tuning.outputs.contains("/4/Conv"));
    }

    void tuneTriesFewPlansOfALongChain()
    {
        constexpr int layers = 1100;
        Builder builder;
        builder.setLayer("x");
        NodeId x = builder.input("x", {1, 2});
        for (int layer = 0; layer < layers; ++layer) {
            builder.setLayer("turn" + std::to_string(layer));
            x = builder.dense(x, {{{2, 2}, {0.6F, 0.8F, -0.8F, 0.6F}}, {0, 0}});
        }
        builder.output("y", x);
        const auto graph = std::make_shared<const Graph>(deploy(std::move(builder).finish()));
        QVERIFY(graph->size() > layers);
        const Dataset samples = test::randomSamples(*graph, 4, 1);
        const Choices choices{{Method::MinMax}};
        int plans = 0;
        const TuneResult result =
            tune(calibrate(graph, samples, choices, {}), choices, samples, {.maxRamBytes = 1000}, [&](const Program&) {
                ++plans;
                return MemoryUse{};
            });
        QVERIFY2(plans < layers / 2, qPrintable(QString::number(plans)));
        QVERIFY(result.curve[result.chosen].sqnrDb > result.curve.front().sqnrDb + 10);
    }

    void tuneSaysWhatCannotBeMet()
    {
        QVERIFY(tuned(m_project, {.maxRamBytes = 100}).shortfall.find("over the budget of 100") != std::string::npos);
        QVERIFY(tuned(m_project, {.minSqnrDb = 150}).shortfall.find("short of 150") != std::string::npos);
    }
};

BINPOINT_SUITE(TestAnalysis);
#include "test_analysis.moc"
