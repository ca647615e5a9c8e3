#include "codegen/c/header/printer.h"
#include "model/calibrate/calibrate.h"
#include "model/data/numpy.h"
#include "tests/codegen/c/firmware.h"
#include "tests/support/export_cases.h"
#include "tests/support/paths.h"
#include "tests/support/suites.h"
#include "tests/support/trained_models.h"

using namespace binpoint;
using namespace binpoint::test;

namespace {

/// The folder's file of that stem, as .npy or as .npz.
Path numpyFile(const Path& folder, const std::string& stem)
{
    return std::filesystem::exists(folder / (stem + ".npy")) ? folder / (stem + ".npy") : folder / (stem + ".npz");
}

/// By output: what the compiled float export gives for the samples, through its public functions alone.
std::vector<c::Numbers> runFloatExport(const std::shared_ptr<const Graph>& graph, const Dataset& samples)
{
    const Firmware firmware;
    firmware.add(exportFiles({graph}, {}));
    c::Code code;
    code.add("#define MODEL_IMPLEMENTATION\n#include \"model.h\"\n#include <stdio.h>");
    code.open("int main(void)");
    code.add("static model_arena_t arena;\nstatic float values[1 << 20];\nmodel_reset(&arena);");
    for (std::size_t i = 0; i < graph->inputs.size(); ++i) {
        firmware.add({{fmt::format("in{}", i), c::Numbers::of(samples.inputs[i]).bytes}});
        code.line("FILE *in{0} = fopen(\"in{0}\", \"rb\");", i);
    }
    for (std::size_t i = 0; i < graph->outputs.size(); ++i)
        code.line("FILE *out{0} = fopen(\"out{0}\", \"wb\");", i);
    code.loop("sample", samples.count);
    for (std::size_t i = 0; i < graph->inputs.size(); ++i)
        code.line("fread(values, sizeof(float), MODEL_INPUT_SIZE{0}, in{1});\nmodel_set_input{0}(&arena, values);",
                  c::portSuffix(i, graph->inputs), i);
    code.add("model_run(&arena);");
    for (std::size_t i = 0; i < graph->outputs.size(); ++i)
        code.line("model_get_output{0}(&arena, values);\nfwrite(values, sizeof(float), MODEL_OUTPUT_SIZE{0}, out{1});",
                  c::portSuffix(i, graph->outputs), i);
    code.closeTo(1);
    code.add("return model_self_test(&arena);");
    firmware.run(code.finish());

    std::vector<c::Numbers> outputs;
    for (std::size_t i = 0; i < graph->outputs.size(); ++i)
        outputs.push_back({c::Type::Float, readFile(firmware.folder() / fmt::format("out{}", i), 1 << 26)});
    return outputs;
}

VerifySettings strict(const c::Command& flags = {})
{
    VerifySettings settings;
    settings.measure = false;
    settings.flags = flags + c::Command{"-Werror"};
    return settings;
}

/// Every third layer gets 3 more fraction bits, which clips, and one in the middle 12 more, which needs a left shift.
Overrides harshOverrides(const Graph& graph, const Plan& plan)
{
    Overrides overrides;
    const std::vector<NodeId> layers = graph.layers();
    for (std::size_t i = 1; i < layers.size(); ++i) {
        QFormat format = plan.nodes[layers[i]].format;
        format.fraction += i == layers.size() / 2 ? 12 : 3;
        if (i % 3 == 1 || i == layers.size() / 2)
            overrides.outputs[graph[layers[i]].name] = format;
    }
    return overrides;
}

/// Without this variable, the slowest checks take turns instead of all running on every model.
bool isThorough()
{
    return qEnvironmentVariableIsSet("BINPOINT_TEST_THOROUGH");
}

} // namespace

class TestCCorpus : public QObject {
    Q_OBJECT

    /// A row for each case's first model file, or for every file.
    static void addFiles(const std::vector<std::string>& families, bool everyFile)
    {
        QTest::addColumn<QString>("file");
        for (const std::string& family : families) {
            for (const QFileInfo& folder : QDir(corpusPath(family)).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
                QFileInfoList files =
                    QDir(folder.filePath()).entryInfoList({"model*.keras", "model*.h5", "model.onnx"});
                files.resize(everyFile ? files.size() : 1);
                for (const QFileInfo& file : files)
                    if (folder.fileName() != "refuse-lambda")
                        QTest::newRow(qPrintable(folder.fileName() + "/" + file.fileName())) << file.filePath();
            }
        }
    }

    unsigned m_turn = 0;

private slots:
    void initTestCase() { SKIP_WITHOUT_CORPUS(); }

    void floatMatchesTheFramework_data() { addFiles({"keras", "pytorch", "mlperf-tiny"}, isThorough()); }
    void floatMatchesTheFramework()
    {
        QFETCH(QString, file);
        const Path folder = QFileInfo(file).dir().filesystemPath();
        const bool trained = std::filesystem::exists(folder / "test.npz");
        const auto graph = importRunnableModel(file.toStdString()).graph;
        const Dataset samples = loadDataset({{numpyFile(folder, trained ? "test" : "input")}}, *graph);
        const Path expectedFile = numpyFile(folder, "expected");
        const std::vector<NamedArray> expected = expectedFile.extension() == ".npz"
                                                     ? readNpz(expectedFile)
                                                     : std::vector<NamedArray>{{"", readNpy(expectedFile)}};

        const std::vector<c::Numbers> outputs = runFloatExport(graph, firstSamples(samples, 6));
        QCOMPARE(outputs.size(), expected.size());
        for (std::size_t output = 0; output < outputs.size(); ++output) {
            const std::vector<float>& wanted = expected[output].array.values;
            QCOMPARE(outputs[output].size(), wanted.size() / samples.count * std::min(samples.count, 6));
            const auto [least, greatest] = std::ranges::minmax(wanted);
            // onnxruntime differs from Keras by 1e-4 on ad as well.
            const double tolerance = (folder.filename() == "ad" ? 3e-4 : 1e-4) * std::max(-least, greatest);
            for (std::size_t i = 0; i < outputs[output].size(); ++i)
                QVERIFY(std::abs(outputs[output].real(i) - wanted[i]) <= tolerance);
        }
    }

    void smallModelsAreExact_data() { addFiles({"keras", "pytorch"}, false); }
    void smallModelsAreExact()
    {
        QFETCH(QString, file);
        const auto graph = importRunnableModel(file.toStdString()).graph;
        const Dataset samples = loadDataset({{numpyFile(QFileInfo(file).dir().filesystemPath(), "input")}}, *graph);
        constexpr std::array targets{Target::Portable,  Target::CortexM0, Target::CortexM4,
                                     Target::CortexM55, Target::Simd,     Target::Rv32};
        const int bits = ++m_turn % 3 == 0 ? 16 : 8;
        const Choices choices{{.activationBits = bits, .weightBits = bits}};
        const Calibration calibration = calibrate(graph, samples, choices);
        const Program program = lower(calibration, makePlan(calibration, choices), choices.settings);
        if (isThorough()) {
            for (const Target target : targets)
                QCOMPARE(faultOf(program, {.target = target}, strict(), &samples), "");
            return;
        }
        VerifySettings quick = strict({"-O0"});
        quick.machine = Target::Portable;
        QCOMPARE(faultOf(program, {.target = targets[m_turn % targets.size()]}, quick, &samples), "");
    }

    void theInstantEstimateOfTimeIsClose_data() { trainedModelsAreExact_data(); }
    void theInstantEstimateOfTimeIsClose()
    {
        SKIP_WITHOUT_CORTEX_M();
        QFETCH(QString, name);
        const TrainedModel trained(name.toStdString());
        const Dataset sample = firstSamples(*trained.test, 1);
        const Choices choices{{.method = Method::Mse}};
        const Calibration calibration = calibrate(trained.model.graph, firstSamples(trained.calibration, 16), choices);
        const Program program = lower(calibration, makePlan(calibration, choices), choices.settings);
        const Board& board = *findBoard(++m_turn % 2 == 0 ? "nucleo-l4r5zi" : "m0plus-64");
        const ExportOptions options{.target = board.target, .board = board};
        const double emulated = verify(program, options, &sample).microseconds.value();
        QCOMPARE_LT(std::abs(footprint(program, options).microseconds.value() / emulated - 1), 0.15);
    }

    void mlperfModelsMeetTightBudgets()
    {
        for (const auto& [name, rows, budget] :
             {std::tuple("resnet8", false, 22'000), {"vww", false, 32'000}, {"vww", true, 18'000}}) {
            const TrainedModel trained(name);
            const Choices choices{{.method = Method::Mse, .ioBits = 8}};
            const Calibration calibration =
                calibrate(trained.model.graph, firstSamples(trained.calibration, 16), choices);
            const Program program = lower(calibration, makePlan(calibration, choices), choices.settings);
            const ExportOptions options{.target = Target::CortexM4, .maxRamBytes = budget, .inputRows = rows};
            QCOMPARE_LE(footprint(program, options).arenaBytes, budget);
            const Dataset sample = firstSamples(*trained.test, 1);
            if (canRunCortexM())
                QCOMPARE(faultOf(program, options, strict(), &sample), "");
        }
    }

    void trainedModelsAreExact_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* name : {"kws", "resnet8", "vww", "sww", "ad", "lenet", "mobilenet", "gru"})
            QTest::newRow(name) << name;
    }
    void trainedModelsAreExact()
    {
        SKIP_WITHOUT_CORTEX_M();
        QFETCH(QString, name);
        const TrainedModel trained(name.toStdString());
        const Dataset samples = firstSamples(*trained.test, 2);
        const Choices usual{{.method = isThorough() ? Method::Auto : Method::Mse}};
        const Calibration calibration = calibrate(trained.model.graph, firstSamples(trained.calibration, 16), usual);
        const Choices wide{{.activationBits = 16, .weightBits = 16}};
        const Choices harsh{usual.settings, harshOverrides(*calibration.graph, makePlan(calibration, usual))};
        const VerifySettings sanitized = strict({"-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"});

        for (const Choices& choices : {usual, wide, harsh}) {
            const Program program = lower(calibration, makePlan(calibration, choices), choices.settings);
            if (choices == harsh)
                QVERIFY(std::ranges::any_of(
                    program.arithmetic, [](const Arithmetic& arithmetic) { return arithmetic.rescales.shiftsLeft(); }));
            if (isThorough() || ++m_turn % 2 == 0)
                QCOMPARE(faultOf(program, {}, sanitized, &samples), "");
            if (isThorough() || m_turn % 2 == 1)
                QCOMPARE(faultOf(program, {.target = Target::CortexM4}, strict(), &samples), "");
            if (isThorough())
                for (const Target target : {Target::CortexM0, Target::CortexM55, Target::Simd, Target::Rv32})
                    QCOMPARE(faultOf(program, {.target = target}, strict(), &samples), "");
        }
    }
};

BINPOINT_SUITE(TestCCorpus);
#include "test_c_corpus.moc"
