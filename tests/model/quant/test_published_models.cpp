#include "model/calibrate/calibrate.h"
#include "model/passes/passes.h"
#include "model/sim/run.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/random_program.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

using namespace binpoint;
using namespace binpoint::test;

namespace {

Project keptWithoutData(const Model& model)
{
    return calibrated({.choices = {{Method::Keep}}}, model, {});
}

} // namespace

class TestPublishedModels : public QObject {
    Q_OBJECT

private slots:
    void eachKindReachesItsFloor_data()
    {
        QTest::addColumn<QString>("path");
        for (const char* model :
             {"argmax-head/model.onnx", "topk-head/model.onnx", "nms-head/model.onnx",
              "explicit-state-cache/model.onnx", "explicit-state-lstm/model.onnx", "keras-gather/model.h5",
              "keras-pruned/model.h5", "keras-qat-wrappers/model.h5", "onnx-qcdq/model.onnx", "sklearn-onnx/model.onnx",
              "sklearn-onnx-linear/model.onnx", "tflite-while-lstm/model.tflite"})
            QTest::newRow(model) << QString::fromStdString((sourcePath("tests/data/faults") / model).string());
    }
    void eachKindReachesItsFloor()
    {
        QFETCH(QString, path);
        const Path file = path.toStdString();
        const Project project = quantizedCase(file);
        const std::vector<Array> outputs = fixedOutputs(project, caseInputs(file, *project.calibration->graph));
        QCOMPARE_GE(worstSqnr(outputs, caseOutputs(file)), caseFacts(file)["min_sqnr_db"].toDouble(perfectSqnrDb));
    }

    void loopsAndStateMatchTheInterpreter_data()
    {
        QTest::addColumn<QString>("path");
        addModelRows(sourcePath("tests/data/exported/float"));
        QTest::newRow("fused LSTM") << QString::fromStdString(
            sourcePath("tests/data/faults/tflite-lstm-state/model.tflite").string());
    }
    void loopsAndStateMatchTheInterpreter()
    {
        QFETCH(QString, path);
        const Path file = path.toStdString();
        const Model model = importCase(file);
        const Dataset calls = caseInputs(file, *model.graph);
        QCOMPARE_LT(relativeError(run({model.graph}, calls), caseOutputs(file)), 1e-4);
        QCOMPARE_GT(worstSqnr(fixedOutputs(calibrated({}, model, calls), calls), caseOutputs(file)), 30);
    }

    void keepingIsAsFaithfulAsTheFilesRuntime_data()
    {
        QTest::addColumn<QString>("path");
        addModelRows(sourcePath("tests/data/exported/quantized"));
    }
    void keepingIsAsFaithfulAsTheFilesRuntime()
    {
        constexpr double chanceDb = 1.5; // on a hundred values
        QFETCH(QString, path);
        const Path file = path.toStdString();
        const Model model = importCase(file);
        const Dataset samples = caseInputs(file, *model.graph);
        const std::vector<Array> exact = run({model.graph}, samples);
        const double own = sqnrOf(caseOutputs(file), exact);
        QCOMPARE_GT(own, 30);
        QCOMPARE_GT(sqnrOf(fixedOutputs(keptWithoutData(model), samples), exact), own - chanceDb);
    }

    void whatTrainingLearntIsKept()
    {
        const Path file = sourcePath("tests/data/faults/keras-qat-wrappers/model.h5");
        const Model model = importCase(file);
        QCOMPARE_GT(sqnrOf(fixedOutputs(keptWithoutData(model), caseInputs(file, *model.graph)), caseOutputs(file)),
                    35);
    }

    void aFloatFileHasNothingToKeep()
    {
        VERIFY_REFUSED(keptWithoutData(importCase(sourcePath("tests/data/faults/keras-gather/model.h5"))),
                       "needs a quantized file");
    }

    /// Scales that fit the samples exactly must do about as well as powers of two, in every operation.
    void anyScalesFollowFloat()
    {
        for (unsigned seed = 0; seed < 150; ++seed) {
            const auto graph = std::make_shared<const Graph>(withRandomScales(deploy(randomGraph(seed)), seed));
            const Dataset samples = randomSamples(*graph, 32, seed);
            const auto sqnrBy = [&](Method method) {
                const Choices choices{{method}};
                const Calibration calibration = calibrate(graph, samples, choices);
                return sqnrOf(run(lower(calibration, makePlan(calibration, choices), choices.settings), samples),
                              run({graph}, samples));
            };
            const double kept = sqnrBy(Method::Keep);
            const double plain = sqnrBy(Method::MinMax);
            QVERIFY2(kept > std::min(plain - 6, 25.0),
                     fmt::format("seed {}: {} dB against {}", seed, kept, plain).c_str());
        }
    }

    void theCorpusReachesItsFigures_data() { addPublishedRows(); }
    void theCorpusReachesItsFigures()
    {
        SKIP_WITHOUT_CORPUS();
        QFETCH(QString, path);
        if (path.contains("gtcrn") && !qEnvironmentVariableIsSet("BINPOINT_ALL_SAMPLES"))
            QSKIP("takes a minute; set BINPOINT_ALL_SAMPLES");
        const Path file = path.toStdString();
        const QJsonObject facts = caseFacts(file);
        const Model model = importCase(file);
        const Dataset samples = caseInputs(file, *model.graph);
        const std::vector<Array> exact = run({model.graph}, samples);
        if (facts["quantized"].toBool()) {
            QCOMPARE_GT(worstSqnr(caseOutputs(file), exact), facts["own_sqnr_db"].toDouble() - 0.5);
            QCOMPARE_GT(worstSqnr(fixedOutputs(keptWithoutData(model), samples), exact),
                        facts["own_sqnr_db"].toDouble() - 1);
            return;
        }
        QCOMPARE_GT(worstSqnr(exact, caseOutputs(file)), 100);
        const Project project = quantizedCase(file);
        QCOMPARE_GT(worstSqnr(fixedOutputs(project, samples), caseOutputs(file)),
                    std::max(20.0, facts["peer_sqnr_db"].toDouble() + 6));
        const Project wide = replanned(project, {withWidths(project.choices.settings, 16)});
        QCOMPARE_GT(worstSqnr(fixedOutputs(wide, samples), caseOutputs(file)), 35);
    }
};

BINPOINT_SUITE(TestPublishedModels);
#include "test_published_models.moc"
