#include "model/base/limits.h"
#include "model/base/zip_archive.h"
#include "model/data/numpy.h"
#include "model/import/importer.h"
#include "model/sim/run.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <QTemporaryDir>
#include <QTest>

#include <future>
#include <random>

using namespace binpoint;
using namespace binpoint::test;

namespace {

Path dataPath(const Path& relative)
{
    return sourcePath("tests/data/keras") / relative;
}

QString refusalOf(const Path& path)
{
    return refusal([&] { importRunnableModel(path); });
}

QStringList layersWithErrors(const Model& model)
{
    QStringList layers;
    for (const Problem& problem : model.problems)
        if (problem.severity == Problem::Severity::Error && !problem.text.starts_with("the layers before"))
            layers.append(QString::fromStdString(problem.layer));
    return layers;
}

Path faultPath(const Path& relative)
{
    return sourcePath("tests/data/faults") / relative;
}

/// Imports a description whose layers have no weights.
Model importDescription(const std::string& description)
{
    const std::string saved = readFile(faultPath("keras-infinity/model.keras"), limits::modelBytes);
    const std::string weights = ZipArchive(saved).read("model.weights.h5", limits::modelBytes);
    const QTemporaryDir folder;
    const Path path = Path(folder.path().toStdString()) / "model.keras";
    writeFile(path, zipBytes({{"config.json", description}, {"model.weights.h5", weights}}));
    return importRunnableModel(path);
}

/// A Keras 2 model: an input of 2x2, and one call of a layer.
std::string oneCall(const QString& dtype, const QString& className, const QString& config, const QString& keywords)
{
    return QString(R"({"class_name": "Functional", "config": {"layers": [
        {"class_name": "InputLayer", "name": "x", "config": {"batch_input_shape": [null, 2, 2], "dtype": "%1"}},
        {"class_name": "%2", "name": "y", "config": {%3}, "inbound_nodes": [[["x", 0, 0, {%4}]]]}],
        "input_layers": [["x", 0, 0]], "output_layers": [["y", 0, 0]]}})")
        .arg(dtype, className, config, keywords)
        .toStdString();
}

} // namespace

class TestKerasImport : public QObject {
    Q_OBJECT

private slots:
    void matchesKeras_data()
    {
        QTest::addColumn<QString>("path");
        addModelRows(dataPath({}));
        for (const char* file :
             {"keras-bias-add-nchw/model.h5", "keras-block-format/model.keras", "keras-infinity/model.keras",
              "keras-int64-input/model.h5", "keras-logic-on-reals/model.keras", "keras-nan/model.keras",
              "keras-normalize-epsilon/model.keras", "keras-softmax-all-axes/model.keras"})
            QTest::newRow(file) << QString::fromStdString(faultPath(file).string());
    }

    void matchesKeras()
    {
        QFETCH(QString, path);
        const Path file = path.toStdString();
        const Model model = importCase(file);
        QVERIFY2(model.graph, describe(model.problems.empty() ? Problem{} : model.problems.front()).c_str());
        const std::vector<Array> outputs = run({model.graph}, caseInputs(file, *model.graph));
        const std::vector<Array> expected = caseOutputs(file);
        QCOMPARE(outputs.size(), expected.size());
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            QCOMPARE(outputs[i].shape, expected[i].shape);
            const double error = relativeError({outputs[i]}, {expected[i]});
            QVERIFY2(error <= 1e-4, fmt::format("{} is off by {}", model.graph->outputs[i].name, error).c_str());
        }
    }

    void matchesKerasOnTheCorpus_data()
    {
        SKIP_WITHOUT_CORPUS();
        QTest::addColumn<QString>("path");
        addModelRows(corpusPath("keras"));
    }

    void matchesKerasOnTheCorpus() { matchesKeras(); }

    void matchesKerasOnMlperfTiny()
    {
        SKIP_WITHOUT_CORPUS();
        for (const char* name : {"ad", "kws", "resnet8", "sww", "vww"}) {
            const Path folder = corpusPath("mlperf-tiny") / name;
            const Model model = importRunnableModel(folder / "model.h5");
            const auto outputs = run({model.graph}, loadDataset({{folder / "test.npz"}}, *model.graph));
            QVERIFY2(relativeError(outputs, {readNpy(folder / "expected.npy")}) <= 1e-4, name);
        }
    }

    void tellsTheDialectFromTheContent()
    {
        const QTemporaryDir folder;
        const Path misnamed = Path(folder.path().toStdString()) / "model.onnx";
        std::filesystem::copy_file(dataPath("hard-sigmoid-keras3/model-k3.h5"), misnamed);
        QCOMPARE(importRunnableModel(misnamed).format, "Keras 3 HDF5");
        QCOMPARE(importRunnableModel(dataPath("hard-sigmoid-keras2/model-k2.keras")).format, "Keras 2 archive");
    }

    void readsOldSequentialModels()
    {
        // Before Keras 2.2.3: a bare list of layers, and the input's shape on the first of them.
        const std::string layer = R"({"class_name": "Activation",
            "config": {"name": "gate", "batch_input_shape": [null, 2], "activation": "hard_sigmoid"}})";
        const std::string description = fmt::format(R"({{"class_name": "Sequential", "config": [{0}, {0}]}})", layer);
        const Model model = importDescription(description);
        QCOMPARE(model.graph->inputs[0].name, "gate_input");
        QVERIFY(relativeError(run({model.graph}, {1, {{1, -2}}}), {{{1, 2}, {0.64F, 0.52F}}}) < 1e-6);
    }

    void takesOneSampleOfASavedBatch()
    {
        const Path file = faultPath("keras-fixed-batch/batch-of-4.keras");
        VERIFY_REFUSED(caseInputs(file, *importRunnableModel(file).graph), "--input-shape 1x5");
        const Model model = importRunnableModel(file, {.inputShapes = {{"", {1, 5}}}});
        QVERIFY(relativeError(run({model.graph}, caseInputs(file, *model.graph)), caseOutputs(file)) < 1e-5);
    }

    void refusesTheUsersOwnClass()
    {
        QVERIFY(refusalOf(faultPath("keras-own-class/model.keras")).contains("ReLU is a class of the model's own"));
    }

    void refusesWhatItWouldIgnore_data()
    {
        QTest::addColumn<QString>("description");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* cause, const char* dtype, const char* className, const char* config,
                            const char* keywords = "") {
            QTest::newRow(cause) << QString::fromStdString(oneCall(dtype, className, config, keywords)) << cause;
        };
        row("'order' of Flatten", "float32", "Flatten", R"("order": "F")");
        row("'twice' of Flatten", "float32", "Flatten", "", R"("twice": true)");
        row("'where' of reduce_sum", "float32", "TFOpLambda", R"("function": "math.reduce_sum")", R"("where": 1)");
        row("class of the model's own", "float32", "ReLU", "");
        row("training=True", "float32", "Dropout", R"("rate": 0.5)", R"("training": true)");
        row("dtype 'complex64'", "complex64", "Flatten", "");
        row("computes in the dtype 'int32'", "float32", "Rescaling", R"("scale": 2.5, "dtype": "int32")");
        row("quantized", "float32", "Rescaling", R"("scale": 2.5, "dtype": "int8_from_float32")");
        row("wrap round", "uint8", "TFOpLambda", R"("function": "math.subtract")", R"("y": 128)");
        row("cast to narrow", "int32", "TFOpLambda", R"("function": "cast")", R"("dtype": "int8")");
        row("holds integers", "int32", "GlobalAveragePooling1D", "");
        row("mask_value is not a number", "float32", "Masking", R"("mask_value": NaN)");
        QTest::newRow("nesting") << QString(100'000, '[') + QString(100'000, ']') << "nested more than";
    }

    void refusesWhatItWouldIgnore()
    {
        QFETCH(QString, description);
        QFETCH(QString, cause);
        const QString text = refusal([&] { importDescription(description.toStdString()); });
        QVERIFY2(text.contains(cause), qPrintable(text));
    }

    void roundsTensorflowsMeanOfIntegersTowardZero()
    {
        const Model model =
            importDescription(oneCall("int32", "TFOpLambda", R"("function": "math.reduce_mean")", R"("axis": 2)"));
        const std::vector<Array> means = run({model.graph}, {2, {{-3, 0, 3, 4, 4'000'000, 4'000'001, -1, 0}}});
        QCOMPARE(means[0].values, (std::vector<float>{-1, 3, 4'000'000, 0}));
    }

    void aHiddenScoreLeavesTheOthersExact()
    {
        const Model model =
            importDescription(oneCall("float32", "Softmax", R"("axis": [1, 2])", R"("mask": ["x", 0, 0])"));
        const Array shares{{1, 2, 2}, {0, 0.26894142F, 0.73105858F, 0}};
        QVERIFY(relativeError(run({model.graph}, {1, {{-1e8F, 1, 2, 0}}}), {shares}) < 1e-6);
    }

    void namesInnerLayersAndRepeatedCalls()
    {
        const Model model = importRunnableModel(dataPath("nested-order-keras3/model.keras"));
        for (const char* name : {"block/frozen/dense", "block_2/frozen/dense", "block/shared", "shared"})
            QVERIFY2(std::ranges::count(model.savedLayers, name, &SavedLayer::name) == 1, name);
        QVERIFY(model.graph->find("block_2/frozen/dense"));
    }

    void namesALayersFurtherOutputs()
    {
        const Model model = importRunnableModel(dataPath("recurrent-options-keras3/model.keras"));
        QCOMPARE(model.graph->outputs[1].name, "bidirectional");
        QCOMPARE(model.graph->outputs[3].name, "bidirectional_2");
    }

    void keepsRecurrentLayersAsLoops()
    {
        const Model model = importRunnableModel(dataPath("timedistributed-model/model.keras"));
        QCOMPARE(model.graph->loops.size(), 2U);
    }

    void asksForAFreeLength()
    {
        const Model model = importModel(dataPath("free-length-keras3/model.keras"));
        QVERIFY(!model.graph);
        QCOMPARE(model.freeInputs.size(), 1U);
        QCOMPARE(model.freeInputs[0].shape, (Shape{-1, 2}));
        QCOMPARE(model.savedLayers.size(), 3U);
    }

    void reportsEveryUnsupportedLayerAndStillDescribesTheModel()
    {
        for (const char* file : {"refuse-several-keras2/model.h5", "refuse-several-keras3/model.keras"}) {
            const Model model = importModel(dataPath(file));
            QVERIFY(!model.graph);
            QCOMPARE(layersWithErrors(model), (QStringList{"plus_one", "enlarge", "each_row"}));
            for (const char* cause : {"Python code", "interpolation=bicubic", "Discretization"})
                QVERIFY2(refusalOf(dataPath(file)).contains(cause), cause);
            QCOMPARE(model.savedLayers.size(), 6U);
            QCOMPARE(model.savedLayers[1].shape, (Shape{1, 4, 4, 2}));
            QVERIFY(!model.savedLayers[2].supported);
            QVERIFY(model.savedLayers[5].supported && !model.savedLayers[5].shape);
            QCOMPARE(model.savedLayers[5].inputs, std::vector{4});
        }
    }

    void refusesTheCorpusLambdaByName()
    {
        SKIP_WITHOUT_CORPUS();
        for (const char* file : {"model.h5", "model.keras"})
            QCOMPARE(layersWithErrors(importModel(corpusPath("keras/refuse-lambda") / file)),
                     QStringList{"square_plus_one"});
    }

    void saysHowToSaveAWholeModel()
    {
        QVERIFY(refusalOf(dataPath("unreadable/weights-only.h5")).contains("model.save("));
    }

    void readsNoOtherFile()
    {
        QVERIFY(refusalOf(dataPath("unreadable/external-link.h5")).contains("are missing"));
        QVERIFY(refusalOf(dataPath("unreadable/external-storage.h5")).contains("another file"));
    }

    void refusesFilesThatAreCutShort()
    {
        const QTemporaryDir folder;
        const Path path = Path(folder.path().toStdString()) / "model";
        for (const char* file : {"stateful-lstm/model.h5", "stateful-lstm/model.keras"}) {
            const std::string bytes = readFile(dataPath(file), limits::modelBytes);
            for (const std::size_t length : {std::size_t{8}, std::size_t{100}, bytes.size() / 2, bytes.size() - 1}) {
                writeFile(path, bytes.substr(0, length));
                QVERIFY2(refusalOf(path).contains("damaged"), qPrintable(refusalOf(path)));
            }
        }
    }

    /// About one such file in a hundred crashes the HDF5 library.
    void survivesDamage()
    {
        const std::string whole = readFile(dataPath("stateful-lstm/model.h5"), limits::modelBytes);
        std::mt19937 random(1);
        int refused = 0;
        for (int attempt = 0; attempt < 200; ++attempt) {
            std::string bytes = whole;
            for (int i = 0; i < 3; ++i)
                bytes[8 + random() % (bytes.size() - 8)] = static_cast<char>(random());
            refused += refusal([&] { importKeras({}, bytes, {}); }).contains("damaged") ? 1 : 0;
        }
        QVERIFY(refused > 40);
    }

    void opensFilesOnSeveralThreads()
    {
        std::vector<std::future<Model>> models;
        for (int i = 0; i < 8; ++i)
            models.push_back(
                std::async(std::launch::async, [] { return importModel(dataPath("attention-keras2/model.h5")); }));
        for (std::future<Model>& model : models)
            QVERIFY(model.get().graph);
    }
};

BINPOINT_SUITE(TestKerasImport);
#include "test_keras_import.moc"
