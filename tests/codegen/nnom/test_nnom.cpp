#include "codegen/export.h"
#include "codegen/nnom/weighted.h"
#include "model/calibrate/calibrate.h"
#include "model/data/subsets.h"
#include "model/import/model.h"
#include "model/quant/lower.h"
#include "model/side_file/side_file.h"
#include "model/sim/run.h"
#include "tests/codegen/nnom/nnom_models.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/random_graph.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"
#include "tests/support/trained_models.h"

#include <QCryptographicHash>
#include <QRegularExpression>
#include <QTest>

using namespace binpoint;
using namespace binpoint::test;

namespace {

const Settings nnomSettings{.method = Method::MinMax, .profile = Profile::Nnom};

struct Quantized {
    explicit Quantized(const std::shared_ptr<const Graph>& graph, const Choices& choices = {nnomSettings}) : samples{16}
    {
        for (const Port& port : graph->inputs)
            samples.inputs.push_back(Sketch().numbers({samples.count, (*graph)[port.node].size()}, 3).values);
        const Calibration calibration = calibrate(graph, samples, choices);
        plan = makePlan(calibration, choices);
        program = lower(calibration, plan, choices.settings);
    }

    std::string format(const std::string& layer) const { return plan.nodes[*program.graph->find(layer)].format.text(); }

    Dataset samples;
    Plan plan;
    Program program;
};

QString digest(const QByteArray& bytes)
{
    return QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex().left(12);
}

/// Of each output's integers in turn.
QString outputDigest(const Program& program, const Dataset& samples)
{
    QByteArray bytes;
    const std::vector<Array> outputs = run(program, samples);
    for (std::size_t index = 0; index < outputs.size(); ++index)
        for (const float value : outputs[index].values)
            bytes += static_cast<char>(program.format(program.graph->outputs[index].node).quantize(value));
    return digest(bytes);
}

QString header(const Program& program, Layout layout = Layout::Hwc)
{
    return QString::fromStdString(exportFiles(program, {.format = ExportFormat::Nnom, .layout = layout})[0].bytes);
}

/// Of the header without its comments and spacing.
QString codeDigest(const Program& program, Layout layout)
{
    const QRegularExpression prose(R"(/\*.*?\*/|[\s\\])", QRegularExpression::DotMatchesEverythingOption);
    return digest(header(program, layout).remove(prose).toUtf8());
}

QString errorsIn(const Problems& problems)
{
    QString text;
    for (const Problem& problem : problems)
        if (problem.severity == Problem::Severity::Error)
            text += QString::fromStdString(describe(problem)) + '\n';
    return text;
}

Program forNnom(const Path& modelFile)
{
    return fixedProgram(quantizedCase(modelFile, {{.profile = Profile::Nnom}}));
}

} // namespace

class TestNnom : public QObject {
    Q_OBJECT

private slots:
    // Each row was confirmed by building both headers against NNoM 0.4.3 and comparing its outputs with these. Where a
    // digest changes, confirm it that way again.
    void matchesNnom_data()
    {
        QTest::addColumn<QStringList>("digests"); // of the outputs, and of the HWC and the CHW header
        QTest::newRow("activations") << QStringList{"1d0017d94b1f", "3d3b5239337f", "72237cec5980"};
        QTest::newRow("channels first") << QStringList{"b4e0e00e0201", "1ff7d242d0eb", "70513306f692"};
        QTest::newRow("classifier") << QStringList{"8792ee8dc9af", "1bce8b80e34d", "fb4cc04b74b4"};
        QTest::newRow("gru") << QStringList{"bdfeb2a39758", "d5b1a2a61a43", "938b6986f266"};
        QTest::newRow("lstm") << QStringList{"b1a70822f973", "3dc4da2adf09", "f205863875de"};
        QTest::newRow("merges") << QStringList{"f36da8f60027", "2163c1d7a169", "71dda8e2ecb4"};
        QTest::newRow("resizing") << QStringList{"cb0287e00986", "01b572206ad8", "3b1993bc7d06"};
        QTest::newRow("small means") << QStringList{"671535d397a9", "02d89860bf30", "cbf92e3980b9"};
        QTest::newRow("simple") << QStringList{"a87729ef4307", "44fba8fac40a", "68f57a9ea8a2"};
    }

    void matchesNnom()
    {
        const Quantized model(drawn(nnomModels().at(QTest::currentDataTag())));
        QCOMPARE(errorsIn(model.plan.problems), "");
        const QStringList digests{outputDigest(model.program, model.samples), codeDigest(model.program, Layout::Hwc),
                                  codeDigest(model.program, Layout::Chw)};
        QTEST(digests, "digests");
    }

    // NNoM's own outputs for the first 20 test samples.
    void matchesNnomOnTrainedModels_data()
    {
        QTest::addColumn<QString>("outputs");
        QTest::newRow("kws") << "d53c1e66045b";
        QTest::newRow("resnet8") << "127333f1c9ee";
        QTest::newRow("vww") << "e3238e5ac9a6";
        QTest::newRow("sww") << "6199521351a3";
        QTest::newRow("ad") << "023113847e41";
        QTest::newRow("lenet") << "ad710fdeea83";
        QTest::newRow("mobilenet") << "1f95f9ff7f78";
        QTest::newRow("gru") << "249dc2d80a3b";
    }

    void matchesNnomOnTrainedModels()
    {
        SKIP_WITHOUT_CORPUS();
        const TrainedModel model(QTest::currentDataTag());
        const Program program = fixedProgram(model.quantized({nnomSettings}));
        QCOMPARE(errorsIn(exportProblems(program, {.format = ExportFormat::Nnom})), "");
        QTEST(outputDigest(program, picked(*model.test, identityOrder(20))), "outputs");
    }

    void smallMeansGetAFormatOfTheirOwn()
    {
        const Path file = sourcePath("tests/data/faults/nnom-small-means/model.onnx");
        const Program program = forNnom(file);
        QCOMPARE(errorsIn(exportProblems(program, {.format = ExportFormat::Nnom})), "");
        QCOMPARE_GT(sqnrOf(run(program, caseInputs(file, *program.graph)), caseOutputs(file)), 15);
    }

    // Built with NNoM on x86-64, this model takes 3,392 bytes, and NNoM never hands out a buffer's last one.
    void theStaticBufferHoldsTheStructuresToo()
    {
        const QString text = header(forNnom(sourcePath("tests/data/faults/nnom-static-buffer/model.onnx")));
        const int bytes = QRegularExpression(R"(#define NNOM_STATIC_BUF_SIZE (\d+))").match(text).captured(1).toInt();
        QCOMPARE_GT(bytes, 3392);
        QCOMPARE_LT(bytes, 2 * 3392);
    }

    void interleavesMatrices()
    {
        // Element 10 * row + column, of 5 rows and 5 columns.
        std::vector<int> matrix;
        for (const int index : identityOrder(25))
            matrix.push_back(index / 5 * 10 + index % 5);
        QCOMPARE(nnom::interleaved(matrix, 5, 4), (std::vector{0,  10, 2,  12, 20, 30, 22, 32, 1,  11, 3,  13, 21,
                                                               31, 23, 33, 4,  14, 24, 34, 40, 41, 42, 43, 44}));
        QCOMPARE(nnom::interleaved(matrix, 5, 2), (std::vector{0,  10, 1,  11, 20, 30, 21, 31, 2,  12, 3,  13, 22,
                                                               32, 23, 33, 4,  14, 24, 34, 40, 41, 42, 43, 44}));
    }

    void keepsTheRules()
    {
        const Quantized chain(drawn(classifier));
        QCOMPARE(chain.format("softmax"), "Q0.7");
        QCOMPARE(chain.format("pool"), chain.format("depthwise"));
        const Quantized merged(drawn(merges));
        QCOMPARE(merged.format("a"), merged.format("b"));
        QCOMPARE(merged.format("tanh"), "Q0.7");
        QVERIFY(merged.format("a") != "Q0.7");
        QCOMPARE(Quantized(drawn(activations)).format("toTanh"), "Q3.4");
    }

    void spreadsAnOverrideAcrossAMerge()
    {
        const Quantized model(drawn(merges), {nnomSettings, {{{"a", QFormat::parse("Q5.2")}}}});
        QCOMPARE(errorsIn(model.plan.problems), "");
        QCOMPARE(model.format("b"), "Q5.2");
        QCOMPARE(model.format("add"), "Q5.2");
    }

    void explainsOverrides_data()
    {
        QTest::addColumn<QString>("model");
        QTest::addColumn<QStringList>("pins");
        QTest::addColumn<QString>("rule");
        QTest::newRow("unsigned") << "classifier" << QStringList{"stem=UQ3.5"} << "signed 8-bit formats only";
        QTest::newRow("softmax") << "classifier" << QStringList{"softmax=Q1.6"} << "must be Q0.7";
        QTest::newRow("left shift") << "classifier" << QStringList{"hidden=Q-13.20"} << "never negative";
        QTest::newRow("merge") << "merges" << QStringList{"a=Q3.4", "b=Q4.3"} << "one format at a merge";
        QTest::newRow("table") << "activations" << QStringList{"toTanh=Q4.3"} << "take Q3.4 to Q0.7";
        QTest::newRow("gate") << "gru" << QStringList{"first:z=Q0.7"} << "inside a recurrent cell";
    }

    void explainsOverrides()
    {
        QFETCH(QString, model);
        QFETCH(QStringList, pins);
        QFETCH(QString, rule);
        Choices choices{nnomSettings};
        for (const QString& pin : pins)
            choices.overrides.outputs[pin.section('=', 0, 0).toStdString()] =
                QFormat::parse(pin.section('=', 1).toStdString());
        const QString errors = errorsIn(Quantized(drawn(nnomModels().at(model.toStdString())), choices).plan.problems);
        VERIFY_CONTAINS(errors, rule);
    }

    void listsEveryObstacle()
    {
        const Quantized model(drawn([](Sketch& s) -> std::vector<NodeId> {
            const NodeId x = s.start({1, 4, 6});
            const NodeId normal = normalization(s.named("norm"), x, {2}, 0.001F, true);
            const RecurrentResult lstm = s.named("lstm").cell(normal, Cell::Kind::Lstm, 4);
            return {s.named("rows").softmax(lstm.sequence, 2), lstm.states[1]};
        }));
        const QString errors = errorsIn(exportProblems(model.program, {.format = ExportFormat::Nnom}));
        for (const char* cause : {"'norm': NNoM has no", "not an LSTM's cell state", "'rows': NNoM's softmax spans"})
            VERIFY_CONTAINS(errors, cause);
    }

    void aClippedLstmIsStillRefusedOnceSaved()
    {
        const auto graph = importRunnableModel(sourcePath("tests/data/tflite/fused-lstm/model.tflite")).graph;
        const Calibration saved =
            parseSideFile(sideFileBytes(calibrate(graph, randomSamples(*graph, 4, 1), {nnomSettings})));
        const Program program = lower(saved, makePlan(saved, {nnomSettings}), nnomSettings);
        VERIFY_CONTAINS(errorsIn(exportProblems(program, {.format = ExportFormat::Nnom})), "does not clip its state");
    }

    void saysWhichProfileFits()
    {
        const auto graph = drawn(classifier);
        const ExportOptions toNnom{.format = ExportFormat::Nnom};
        QVERIFY(errorsIn(exportProblems(floatProgram(graph), toNnom)).contains("--profile nnom"));
        QVERIFY(
            errorsIn(exportProblems(Quantized(graph, {{Method::MinMax}}).program, toNnom)).contains("--profile nnom"));
        QVERIFY(errorsIn(exportProblems(Quantized(graph).program, {})).contains("--profile native"));
    }

    void makesIdentifiersOfAnyNames()
    {
        const Quantized model(
            drawn([](Sketch& s) -> std::vector<NodeId> {
                NodeId x = s.start({1, 4});
                for (const char* name : {"1 */ \"it's\"", "Fc", "fc"})
                    x = s.clamp(s.named(name).units(x, 4), 0);
                return {x};
            }),
            {nnomSettings, {{{"x", {8, 5}}, {"1 */ \"it's\"", {8, 4}}, {"Fc", {8, 3}}, {"fc", {8, 2}}}}});
        const std::vector<OutputFile> files = exportFiles(model.program, {.format = ExportFormat::Nnom});
        QCOMPARE(files[0].path, "weights.h");
        QCOMPARE(files[1].path, ".shift_list");
        QCOMPARE(files[1].bytes, "{'x': 5, 'layer_1_it_s': 4, 'Fc': 3, 'fc_2': 2}\n");
        QCOMPARE(header(model.program).count("/*"), header(model.program).count("*/"));
    }

    void exportsOrRefusesRandomGraphs()
    {
        int exported = 0;
        for (unsigned seed = 0; seed < 200; ++seed) {
            const auto graph = std::make_shared<const Graph>(deploy(randomGraph(seed)));
            const Dataset samples = randomSamples(*graph, 4, seed);
            const Calibration calibration = calibrate(graph, samples, {nnomSettings});
            const Plan plan = makePlan(calibration, {nnomSettings});
            QCOMPARE(errorsIn(plan.problems), "");
            const Program program = lower(calibration, plan, nnomSettings);
            QCOMPARE(run(program, samples).size(), graph->outputs.size());
            if (!hasErrors(exportProblems(program, {.format = ExportFormat::Nnom})))
                exported += header(program).contains("nnom_model_create") ? 1 : 0;
        }
        QVERIFY(exported > 10);
    }
};

BINPOINT_SUITE(TestNnom);
#include "test_nnom.moc"
