#include "model/base/limits.h"
#include "model/data/csv_table.h"
#include "model/data/numpy.h"
#include "model/passes/passes.h"
#include "model/sim/run.h"
#include "model/verdict/verdict.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/random_graph.h"
#include "tests/support/suites.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace binpoint;
using namespace binpoint::test;

namespace {

/// As `quantize` gives it.
Verdict verdictOf(const Project& project, const Dataset& raw)
{
    const auto samples = std::make_shared<const Dataset>(
        samplesToJudgeBy(*project.calibration, preprocessed(raw, {}, *project.calibration->graph)));
    return verdictOn(project, *samples, outcomeOf(project, samples));
}

Array columnsOf(const Array& array, int width, const QJsonArray& range)
{
    Array part;
    for (int i = 0; i < std::ssize(array.values); ++i)
        if (i % width >= range[0].toInt() && i % width < range[1].toInt())
            part.values.push_back(array.values[i]);
    return part;
}

} // namespace

class TestDefaultPlan : public QObject {
    Q_OBJECT

private slots:
    void hardCasesAreRight_data() { addHardCaseRows(); }
    void hardCasesAreRight()
    {
        QFETCH(QString, path);
        const Path file = path.toStdString();
        const QJsonObject wanted =
            QJsonDocument::fromJson(
                QByteArray::fromStdString(readFile(file.parent_path() / "case.json", limits::modelBytes)))
                .object();
        const Project project = quantizedCase(file);
        const Dataset samples = caseInputs(file, *project.calibration->graph);
        std::vector<Array> found = fixedOutputs(project, samples);
        std::vector<Array> expected = caseOutputs(file);
        for (const auto range : wanted["columns"].toArray()) {
            found.push_back(columnsOf(found[0], expected[0].shape.back(), range.toArray()));
            expected.push_back(columnsOf(expected[0], expected[0].shape.back(), range.toArray()));
        }
        QCOMPARE_GE(worstSqnr(found, expected), wanted["min_sqnr_db"].toDouble());
        QCOMPARE(verdictOf(project, samples).grade() == Grade::Good, !wanted.contains("warning_names"));
    }

    void publishedModelsAreRightOnEveryOutput()
    {
        SKIP_WITHOUT_CORPUS();
        for (const char* model : {"go1-policy/model.onnx", "blazeface/model.tflite"}) {
            const Path file = corpusPath("published") / model;
            const Project project = quantizedCase(file);
            const Dataset samples = loadDataset({{file.parent_path() / "test.npz"}}, *project.calibration->graph);
            QCOMPARE_GE(worstSqnr(fixedOutputs(project, samples), caseOutputs(file)), 20);
        }
    }

    /// Its peer normalises the readings in float.
    void rawReadingsLoseNothingToInt8()
    {
        SKIP_WITHOUT_CORPUS();
        constexpr double peerDb = 43.5;
        constexpr int sensors = 9;
        const auto readings = [](const char* name) {
            const CsvTable table = parseTable(readFile(corpusPath("signals/turbine") / name, limits::dataBytes));
            Dataset samples{table.rowCount(), {{}}};
            for (int row = 0; row < samples.count; ++row)
                for (int column = 0; column < sensors; ++column)
                    samples.inputs[0].push_back(table.columns[column].numbers[row]);
            return samples;
        };
        const Path file = corpusPath("signals/turbine-mlp/model.keras");
        const Project project = calibrated({}, importRunnableModel(file), readings("calib.csv"));
        QCOMPARE_GT(worstSqnr(fixedOutputs(project, readings("test.csv")), caseOutputs(file)), peerDb);
    }

    void anExplicitWidthIsObeyed()
    {
        const Project project = quantizedCase(sourcePath("tests/data/faults/yolo-scores-zero/model.onnx"),
                                              {{.ioBits = 8, .activationBitsGiven = true, .weightBitsGiven = true}});
        QCOMPARE(wideBytes(*project.calibration->graph, project.plan), 0);
    }

    void aWarningGivesTheFigureThatDecidedItsGrade()
    {
        const Path file = sourcePath("tests/data/faults/silent-wreck/model.onnx");
        const Project project = quantizedCase(file);
        const auto samples = std::make_shared<const Dataset>(caseInputs(file, *project.calibration->graph));
        Outcome outcome = outcomeOf(project, samples);
        outcome.assessment.fidelity.parts[0] = {.name = "y", .sqnrDb = 17, .centredDb = 2};
        const Verdict verdict = verdictOn(project, *samples, outcome);
        QCOMPARE(verdict.grade(), Grade::Bad);
        QVERIFY(
            verdict.findings[0].warning.text.starts_with("output y has an SQNR of 17.0 dB, but only 2.0 dB in how"));
    }

    /// Half of the plans are held to 8 bits, so that there are poor ones to tell.
    void noPoorPlanIsCalledGood()
    {
        const auto seeds = static_cast<unsigned>(std::max(qEnvironmentVariableIntValue("BINPOINT_TEST_SEEDS"), 60));
        unsigned good = 0;
        unsigned poor = 0;
        for (unsigned seed = 0; seed < seeds; ++seed) {
            const Model model{.graph = std::make_shared<const Graph>(deploy(randomBadlyScaledGraph(seed)))};
            const Dataset calibration = randomSamples(*model.graph, seed % 3 == 0 ? 128 : 32, seed);
            const Dataset fresh = randomSamples(*model.graph, 64, seed + seeds);
            const Settings settings = seed % 2 == 0 ? Settings{} : withWidths({}, 8);
            const Project project = calibrated({.choices = {settings}}, model, calibration);
            const double sqnr = worstSqnr(fixedOutputs(project, fresh), run({model.graph}, fresh));
            const bool isCalledGood = verdictOf(project, calibration).grade() == Grade::Good;
            QVERIFY2(sqnr >= 15 || !isCalledGood, fmt::format("seed {} has {} dB", seed, sqnr).c_str());
            good += isCalledGood && seed % 2 == 0 ? 1 : 0;
            poor += sqnr < 15 ? 1 : 0;
        }
        qInfo("%u of %u default plans are good; %u of all are poor", good, seeds / 2, poor);
        QVERIFY(good > seeds / 2 * 3 / 4 && poor > seeds / 10);
    }
};

BINPOINT_SUITE(TestDefaultPlan);
#include "test_default_plan.moc"
