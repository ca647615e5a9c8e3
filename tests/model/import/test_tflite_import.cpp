#include "model/base/limits.h"
#include "model/data/numpy.h"
#include "model/import/importer.h"
#include "model/import/tflite/tflite_file.h"
#include "model/sim/run.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <QTest>

#include <random>

using namespace binpoint;
using namespace binpoint::test;

namespace {

Path casePath(const Path& name)
{
    return sourcePath("tests/data/tflite") / name / "model.tflite";
}

bool hasNotice(const Model& model, const std::string& words)
{
    return std::ranges::any_of(model.problems, [&](const Problem& problem) {
        return problem.severity == Problem::Severity::Notice && problem.text.find(words) != std::string::npos;
    });
}

Path faultyModel(const Path& name)
{
    return sourcePath("tests/data/faults") / name / "model.tflite";
}

/// The errors in a model of one operator, which takes the input twice. Its options have one field, which is set to 1.
QString errorsOfOneOperator(tflite::schema::Code code, tflite::schema::Type type, int table,
                            flatbuffers::voffset_t field)
{
    using namespace tflite::schema;
    flatbuffers::FlatBufferBuilder file;
    const flatbuffers::uoffset_t start = file.StartTable();
    file.AddElement<std::int32_t>(flatbuffers::FieldIndexToOffset(field), 1, 0);
    const flatbuffers::Offset<void> options(file.EndTable(start));
    const std::vector shape{1, 4};
    const std::vector operands{0, 0};
    const std::vector input{0};
    const std::vector output{1};
    const std::vector tensors(2, CreateTensorDirect(file, &shape, type));
    const std::vector operators{
        CreateOperatorDirect(file, 0, &operands, &output, static_cast<Options>(table), options)};
    const std::vector subgraphs{CreateSubgraphDirect(file, &tensors, &input, &output, &operators)};
    const std::vector codes{CreateOperatorCode(file, 0, 0, 1, code)};
    FinishModelBuffer(file, CreateModelDirect(file, 3, &codes, &subgraphs));
    const std::string bytes(reinterpret_cast<const char*>(file.GetBufferPointer()), file.GetSize());
    return refusal([&] { refuseIfErrors({}, importTflite({}, bytes, {}).model.problems); });
}

} // namespace

class TestTfliteImport : public QObject {
    Q_OBJECT

private slots:
    void matchesTheInterpreter_data()
    {
        QTest::addColumn<QString>("path");
        addModelRows(sourcePath("tests/data/tflite"));
        for (const char* name : {"tflite-integer-div", "tflite-integer-mean"})
            QTest::newRow(name) << QString::fromStdString(faultyModel(name).string());
    }

    void matchesTheInterpreter()
    {
        QFETCH(QString, path);
        const Path file = path.toStdString();
        const Model model = importRunnableModel(file);
        const std::vector<Array> outputs = run({model.graph}, caseInputs(file, *model.graph));
        const std::vector<Array> expected = caseOutputs(file);
        // With 8-bit weights the interpreter rounds the activations too, and Binpoint's float simulator does not.
        const bool quantized = path.contains("int8");
        QCOMPARE(hasNotice(model, "already quantized"), quantized && !path.contains("weights"));
        QCOMPARE(outputs.size(), expected.size());
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            QCOMPARE(outputs[i].shape, expected[i].shape);
            const double error = relativeError({outputs[i]}, {expected[i]});
            QVERIFY2(error <= (quantized ? 0.04 : 1e-4),
                     fmt::format("{} is off by {}", model.graph->outputs[i].name, error).c_str());
        }
    }

    void matchesKerasOnMlperfTiny()
    {
        SKIP_WITHOUT_CORPUS();
        for (const char* name : {"resnet8", "sww", "vww"}) {
            const Path folder = corpusPath("mlperf-tiny") / name;
            const Model model = importRunnableModel(folder / "float.tflite");
            const auto outputs = run({model.graph}, loadDataset({{folder / "test.npz"}}, *model.graph));
            QVERIFY2(relativeError(outputs, {readNpy(folder / "expected.npy")}) <= 1e-4, name);
        }
    }

    void opensMlperfTinysInt8Models()
    {
        SKIP_WITHOUT_CORPUS();
        for (const char* name : {"ad", "kws", "resnet8", "sww", "vww"}) {
            const Model model = importRunnableModel(corpusPath("mlperf-tiny") / name / "reference-int8.tflite");
            QVERIFY2(hasNotice(model, "already quantized") && hasNotice(model, "takes the reals"), name);
        }
    }

    void saturatesWhereAQuantizedResultDoes()
    {
        const Path file = faultyModel("tflite-qat-saturation");
        const Model model = importRunnableModel(file);
        QCOMPARE_GT(sqnrOf(run({model.graph}, caseInputs(file, *model.graph)), caseOutputs(file)), 35);
    }

    void refusesWhatItWouldIgnore()
    {
        using enum tflite::schema::Code;
        using tflite::schema::Type;
        constexpr int addOptions = 11;
        constexpr int l2Options = 12;
        constexpr int powOptions = 56;
        QCOMPARE(errorsOfOneOperator(ADD, Type::FLOAT32, addOptions, 1), "(not refused)");
        QVERIFY(errorsOfOneOperator(ADD, Type::FLOAT32, addOptions, 2).contains("field 2 of its options"));
        QVERIFY(errorsOfOneOperator(MAXIMUM, Type::FLOAT32, powOptions, 0).contains("field 0 of its options"));
        QVERIFY(
            errorsOfOneOperator(L2_NORMALIZATION, Type::FLOAT32, l2Options, 0).contains("fused_activation_function"));
        QVERIFY(errorsOfOneOperator(ADD, Type::UINT8, addOptions, 1).contains("UINT8"));
        QVERIFY(errorsOfOneOperator(ADD, Type::COMPLEX64, addOptions, 1).contains("COMPLEX64"));
    }

    void namesPortsByTheSignature() { QCOMPARE(importRunnableModel(casePath("stateful")).graph->inputs[0].name, "x"); }

    void showsNoLayerForWeightsThatOnlyChangeType()
    {
        const Model model = importRunnableModel(casePath("classifier-float16"));
        QCOMPARE(std::ranges::count(model.savedLayers, "DEQUANTIZE", &SavedLayer::op), 0);
        QCOMPARE(std::ranges::count(model.savedLayers, "CONV_2D", &SavedLayer::op), 2);
    }

    void reportsEveryUnsupportedOperatorAndStillDescribesTheModel()
    {
        const Model model = importModel(casePath("refuse-several"));
        QVERIFY(!model.graph);
        QStringList unsupported;
        for (const SavedLayer& layer : model.savedLayers)
            if (!layer.supported && std::ranges::count(model.problems, layer.name, &Problem::layer) == 1)
                unsupported.append(QString::fromStdString(layer.op));
        QCOMPARE(unsupported, QStringList{"CUMSUM"});
        QVERIFY(model.savedLayers.back().supported && !model.savedLayers.back().inputs.empty());
    }

    void survivesDamage()
    {
        std::mt19937 random(1);
        int refused = 0;
        for (const char* name :
             {"arithmetic", "convolutions", "free-batch", "fused-lstm", "movement", "stateful", "classifier-int8"}) {
            const std::string whole = readFile(casePath(name), limits::modelBytes);
            for (int attempt = 0; attempt < 200; ++attempt) {
                std::string bytes = whole;
                for (int i = 0; i < 3; ++i)
                    bytes[random() % bytes.size()] = static_cast<char>(random() % 2 == 0 ? random() % 8 : random());
                try {
                    refused += hasErrors(importTflite({}, bytes, {}).model.problems) ? 1 : 0;
                } catch (const Error&) {
                    ++refused;
                }
            }
        }
        QVERIFY(refused > 300);
    }
};

BINPOINT_SUITE(TestTfliteImport);
#include "test_tflite_import.moc"
