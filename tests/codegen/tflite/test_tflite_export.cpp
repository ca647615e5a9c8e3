#include "codegen/export.h"
#include "model/base/limits.h"
#include "model/calibrate/calibrate.h"
#include "model/compose/layers.h"
#include "model/import/model.h"
#include "model/import/tensorflow_layers.h"
#include "model/import/tflite/tflite_file.h"
#include "model/passes/passes.h"
#include "model/quant/lower.h"
#include "model/sim/run.h"
#include "tests/codegen/tflite/micro.h"
#include "tests/support/export_cases.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/random_graph.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <cmath>

using namespace binpoint;
using namespace binpoint::test;
using Outputs = std::vector<Array>;

namespace {

constexpr const char* needsTensorflow = "needs BINPOINT_PYTHON to name a Python that has TensorFlow";
const Settings int8{.method = Method::Mse, .profile = Profile::Tflite};

std::vector<OutputFile> exported(const Program& program, const std::string& name = "model")
{
    return exportFiles(program, {.format = ExportFormat::Tflite, .name = name});
}

/// Whether the export is refused. Each cause must then name its layer and what TFLite lacks.
bool isRefusedWithReasons(const Program& program)
{
    const Problems problems = exportProblems(program, {ExportFormat::Tflite});
    for (const Problem& problem : problems)
        if (problem.severity == Problem::Severity::Error) {
            qInfo("refused: %s", describe(problem).c_str());
            QTest::qVerify(!problem.layer.empty() && problem.text.find("TFLite") != std::string::npos, "a reason", "",
                           __FILE__, __LINE__);
        }
    return hasErrors(problems);
}

/// Channels first: a convolution with ReLU6, an average pool, a flatten, a dense layer and a softmax.
ExportCase smallClassifier()
{
    Builder builder;
    NodeId x = toChannelsLast(builder, builder.input("image", {1, 2, 4, 4}));
    builder.setLayer("conv");
    x = builder.clamp(builder.conv(x, {{{2, 1, 1, 2}, {1, -0.5, 0.02F, 0.03F}}, {0.5, 0}}, Window(2)), 0, 6);
    builder.setLayer("pool");
    x = builder.add(op::Pool{op::Pool::Kind::Average, {{2, 2}, {4, 4}}}, {x});
    builder.setLayer("dense");
    x = builder.dense(builder.reshape(toChannelsFirst(builder, x), {1, 4}), {{{2, 4}, {1, 2, 3, 4, -1, 0.5, 0, 2}}});
    builder.setLayer("softmax");
    builder.output("scores", builder.softmax(x, -1));
    const auto graph = std::make_shared<const Graph>(deploy(std::move(builder).finish()));
    return {graph, randomSamples(*graph, 16, 1)};
}

QStringList operatorsIn(const tflite::TfliteFile& file)
{
    QStringList names;
    for (const auto* op : tflite::listOf(file.subgraph(0).operators()))
        names.append(QString::fromStdString(file.operatorName(*op)));
    return names;
}

} // namespace

class TestTfliteExport : public QObject {
    Q_OBJECT

    Path scratch() const { return m_scratch.path().toStdString(); }

    Program readBack(const Program& program) const
    {
        writeFiles(scratch(), exported(program));
        return {importRunnableModel(scratch() / "model.tflite").graph};
    }

    /// Under the default kernels, and under the reference kernels.
    std::array<Outputs, 2> interpreted(const Program& program, const Dataset& samples)
    {
        try {
            const Outputs all = m_tensorflow.run(exported(program), *program.graph, samples);
            const auto middle = all.begin() + std::ssize(all) / 2;
            return {Outputs(all.begin(), middle), Outputs(middle, all.end())};
        } catch (const Error& error) {
            qWarning("%s", error.what());
            return {};
        }
    }

    /// Under each of the programs, but not those that lack an operator which the export has warned of.
    std::vector<Outputs> underMicro(const Program& program, const Dataset& samples) const
    {
        const bool suitsArduino =
            std::ranges::none_of(exportProblems(program, {ExportFormat::Tflite}), [](const Problem& problem) {
                return problem.text.find("Arduino library lacks") != std::string::npos;
            });
        std::vector<Outputs> results;
        for (const QString& micro : microPrograms())
            try {
                if (suitsArduino || !micro.contains("arduino"))
                    results.push_back(
                        runMicro(micro, scratch() / "model.tflite", exported(program).front().bytes, samples));
            } catch (const Error& error) {
                QTest::qFail(error.what(), __FILE__, __LINE__);
            }
        return results;
    }

    QTemporaryDir m_scratch;
    PythonRuntime m_tensorflow{sourcePath("tests/codegen/tflite/run_tflite.py")};

private slots:
    void floatReadsBack_data() { addRandomExportRows(); }
    void floatReadsBack()
    {
        QFETCH(QString, path);
        const ExportCase model(path);
        if (!isRefusedWithReasons({model.graph}))
            QVERIFY(relativeError(run(readBack({model.graph}), model.samples), run({model.graph}, model.samples)) <
                    1e-4);
    }

    void tensorflowAgrees_data()
    {
        if (!PythonRuntime::isAvailable())
            QSKIP(needsTensorflow);
        addAllExportRows();
    }

    void tensorflowAgrees()
    {
        QFETCH(QString, path);
        const ExportCase model(path);
        if (isRefusedWithReasons({model.graph})) {
            QVERIFY(!model.isTrained);
            return;
        }
        const Outputs reference = run({model.graph}, model.samples);
        double error = 0;
        for (const Outputs& outputs : interpreted({model.graph}, model.samples))
            error = std::max(error, relativeError(outputs, reference));
        QVERIFY2(error < 1e-4, qPrintable(QString::number(error)));

        const Program fixed = model.fixed(model.isTrained ? Settings{.profile = Profile::Tflite} : int8);
        if (isRefusedWithReasons(fixed)) {
            QVERIFY(!model.isTrained);
            return;
        }
        const double simulated = sqnrOf(run(fixed, model.samples), reference);
        const auto [byDefault, byReference] = interpreted(fixed, model.samples);
        QVERIFY(!byDefault.empty());
        const double worse = std::min(sqnrOf(byDefault, reference), sqnrOf(byReference, reference));
        const std::string figures =
            fmt::format("float off by {:.0e}; int8: {:.1f} dB simulated, {:.1f} default, {:.1f} reference kernels",
                        error, simulated, sqnrOf(byDefault, reference), sqnrOf(byReference, reference));
        if (model.isTrained || worse < simulated - 1.5)
            qInfo("%s", figures.c_str());
        // On a few outputs, single ties that round the other way weigh more than they do on a test set.
        QVERIFY2(worse > std::min(simulated, 45.0) - (model.isTrained ? 1.5 : 6), figures.c_str());
    }

    void keepsToTheLimitsOfMicro_data() { addRandomExportRows(); }
    void keepsToTheLimitsOfMicro()
    {
        QFETCH(QString, path);
        const ExportCase model(path);
        for (const Program& program : {Program{model.graph}, model.fixed(int8)})
            if (isRefusedWithReasons(program))
                QVERIFY(model.isRandom || path == "pool-padded-by-its-size");
            else
                QCOMPARE(brokenLimits(exported(program).front().bytes), QStringList());
    }

    void microAgrees_data()
    {
        if (microPrograms().empty())
            QSKIP("needs BINPOINT_TFLITE_MICRO to name programs that run TFLite Micro");
        addAllExportRows();
    }

    void microAgrees()
    {
        QFETCH(QString, path);
        const ExportCase model(path);
        if (isRefusedWithReasons({model.graph}))
            return;
        const Dataset few = firstSamples(model.samples, 8);
        for (const Outputs& outputs : underMicro({model.graph}, few))
            QVERIFY(relativeError(outputs, run({model.graph}, few)) < 1e-4);

        const Program fixed = model.fixed(model.isTrained ? Settings{.profile = Profile::Tflite} : int8);
        if (isRefusedWithReasons(fixed))
            return;
        const Outputs reference = run({model.graph}, model.samples);
        const double simulated = sqnrOf(run(fixed, model.samples), reference);
        std::string figures = fmt::format("{:.1f} dB simulated", simulated);
        double worst = unbounded;
        for (const Outputs& outputs : underMicro(fixed, model.samples)) {
            worst = std::min(worst, sqnrOf(outputs, reference));
            figures += fmt::format(", {:.1f}", sqnrOf(outputs, reference));
        }
        if (model.isTrained || worst < simulated - 1.5)
            qInfo("%s", figures.c_str());
        QVERIFY2(worst > std::min(simulated, 45.0) - (model.isTrained ? 1.5 : 6), figures.c_str());
    }

    void formerFaultsAreRight_data()
    {
        QTest::addColumn<double>("leastSqnr");
        for (const char* name : {"transpose-5-axes", "maximum-5-axes", "transpose-conv-tail", "per-channel-dense",
                                 "int32-add", "resize-bilinear", "sigmoid-coarse"})
            QTest::newRow(name) << 25.0;
        QTest::newRow("hard-swish") << 9.0; // its input has steps of 1
    }

    /// Against onnxruntime's outputs, under every runtime that is at hand.
    void formerFaultsAreRight()
    {
        QFETCH(double, leastSqnr);
        const Path file =
            sourcePath("tests/data/faults") / (std::string("tflm-") + QTest::currentDataTag()) / "model.onnx";
        const ExportCase model(QString::fromStdString(file.string()));
        const Program fixed = model.fixed({.profile = Profile::Tflite});
        QCOMPARE(brokenLimits(exported(fixed).front().bytes), QStringList());
        std::vector<Outputs> results = underMicro(fixed, model.samples);
        if (PythonRuntime::isAvailable())
            std::ranges::move(interpreted(fixed, model.samples), std::back_inserter(results));
        results.push_back(run(fixed, model.samples));
        const double simulated = sqnrOf(results.back(), caseOutputs(file));
        for (const Outputs& outputs : results) {
            QVERIFY(!outputs.empty());
            const double sqnr = sqnrOf(outputs, caseOutputs(file));
            QVERIFY2(sqnr > std::max(leastSqnr, simulated - 3), fmt::format("{} dB of {}", sqnr, simulated).c_str());
        }
    }

    void resizingKeepsItsOperatorWhereThatHoldsTheStep()
    {
        for (const auto& [times, keeps] : {std::pair{2, true}, std::pair{3, false}}) {
            Builder builder;
            const NodeId x = builder.input("x", {1, 200, 1});
            builder.output(
                "y",
                builder.add(op::Interpolate{1, samplePositions(200, 200 * times, {.halfPixelCentres = true})}, {x}));
            const auto graph = std::make_shared<const Graph>(deploy(std::move(builder).finish()));
            const std::string bytes =
                exported(ExportCase(graph, randomSamples(*graph, 2, 1)).fixed(int8)).front().bytes;
            QCOMPARE(operatorsIn(tflite::TfliteFile(bytes)).contains("RESIZE_BILINEAR"), keeps);
        }
    }

    void aShiftThatWouldOverflowIsRefusedByLayer()
    {
        const ExportCase model = smallClassifier();
        const Calibration calibration = calibrate(model.graph, model.calibration, {int8});
        const Plan plan = makePlan(calibration, {int8, {{{"dense", QFormat{8, 28}}}}});
        VERIFY_REFUSED(exported(lower(calibration, plan, int8)), "layer 'dense': its format is so much finer");
    }

    void importsWhatTensorflowComputes()
    {
        SKIP_WITHOUT_CORPUS();
        if (!PythonRuntime::isAvailable())
            QSKIP(needsTensorflow);
        for (const char* name : {"ad", "kws"}) {
            const Path file = corpusPath("mlperf-tiny") / name / "float.tflite";
            const auto graph = importRunnableModel(file).graph;
            const Dataset samples = ExportCase(name).samples;
            const Outputs theirs =
                m_tensorflow.run({{"model.tflite", readFile(file, limits::modelBytes)}}, *graph, samples);
            const double error = relativeError(run({graph}, samples), {theirs.front()});
            qInfo("%s is off by %.0e", name, error);
            QVERIFY(error < 1e-4);
        }
    }

    void channelsFirstCostsOneTranspose()
    {
        const ExportCase model = smallClassifier();
        for (const Program& program : {Program{model.graph}, model.fixed(int8)}) {
            const std::string bytes = exported(program).front().bytes;
            const tflite::TfliteFile file(bytes);
            QStringList operators = operatorsIn(file);
            operators.removeAll("RESHAPE");
            const char* dense = program.isFloat() ? "FULLY_CONNECTED" : "CONV_2D";
            QCOMPARE(operators, (QStringList{"TRANSPOSE", "CONV_2D", "AVERAGE_POOL_2D", dense, "SOFTMAX"}));
            QCOMPARE(tflite::listOf(file.tensor(file.subgraph(0).inputs()->Get(0)).shape()), (Shape{1, 2, 4, 4}));
        }
    }

    void int8HasPowerOfTwoScalesAndNoFloat()
    {
        const std::string bytes = exported(smallClassifier().fixed(int8)).front().bytes;
        const tflite::TfliteFile file(bytes);
        for (const auto* tensor : tflite::listOf(file.subgraph(0).tensors())) {
            QVERIFY(tensor->type() == tflite::schema::Type::INT8 || tensor->type() == tflite::schema::Type::INT32);
            for (const auto [scale, zeroPoint] : tflite::scalingsOf(*tensor))
                QVERIFY(std::ldexp(1.0F, std::ilogb(scale)) == scale && (zeroPoint == 0 || zeroPoint == -128));
        }
        const tflite::Scaling scores = tflite::scalingsOf(file.tensor(file.subgraph(0).outputs()->Get(0))).at(0);
        QVERIFY(scores.scale == 1.0F / 256 && scores.zeroPoint == -128);
        for (const auto* buffer : tflite::listOf(tflite::schema::GetModel(bytes.data())->buffers()))
            QVERIFY(!buffer->data() ||
                    (reinterpret_cast<const char*>(buffer->data()->data()) - bytes.data()) % 16 == 0);
    }

    void theProfileExplainsOverridesThatBreakItsRules()
    {
        const ExportCase model = smallClassifier();
        const Calibration calibration = calibrate(model.graph, model.calibration, {int8});
        const auto errorsWith = [&](const FormatMap& pins) {
            return refusal([&] { refuseIfErrors("", makePlan(calibration, {int8, {pins}}).problems); });
        };
        VERIFY_CONTAINS(errorsWith({{"softmax", QFormat::parse("Q0.7")}}), "so it must be UQ0.8");
        VERIFY_CONTAINS(errorsWith({{"conv", QFormat::parse("Q3.4")}, {"pool", QFormat::parse("Q2.5")}}),
                        "keep their input's format");
        VERIFY_CONTAINS(errorsWith({{"conv", QFormat::parse("Q3.12")}}), "8-bit formats only");
    }

    void anotherProfileIsRefusedWithAdvice()
    {
        VERIFY_REFUSED(exported(smallClassifier().fixed({.method = Method::MinMax})), "--profile tflite");
    }

    void aStateBetweenCallsIsRefusedByLayer()
    {
        VERIFY_REFUSED(exported({importCase(sourcePath("tests/data/keras/stateful-lstm/model.h5")).graph}),
                       "layer 'lstm");
    }

    void aFloatModelPreprocessesItsInput()
    {
        const ExportCase model = smallClassifier();
        const Program program{model.graph, {}, {0.5, {1, -1}, {2, 4}}};
        const Outputs expected = run(program, preprocessed(model.samples, program.preprocessing, *model.graph));
        QVERIFY(relativeError(run(readBack(program), model.samples), expected) < 1e-5);
    }

    void theHeaderHoldsTheModelAndListsItsOperators()
    {
        const std::vector<OutputFile> files = exported({smallClassifier().graph}, "my net");
        QCOMPARE(files.at(0).path, "my net.tflite");
        writeFiles(scratch(), files);
        writeFile(scratch() / "main.cpp", R"(#include "my net_tflite.h"
            #include <cstdio>
            struct Resolver {
                int count = 0;
                void AddAveragePool2D() { ++count; }
                void AddConv2D() { ++count; }
                void AddFullyConnected() { ++count; }
                void AddReshape() { ++count; }
                void AddSoftmax() { ++count; }
                void AddTranspose() { ++count; }
            } resolver;
            static_assert(__alignof__(my_net_tflite) == 16 && MY_NET_TFLITE_OPERATOR_COUNT == 6, "");
            int main()
            {
                MY_NET_TFLITE_ADD_OPERATORS(resolver);
                std::fwrite(my_net_tflite, 1, MY_NET_TFLITE_BYTES, stdout);
                return resolver.count;
            })");
        const QString program = m_scratch.filePath("main");
        QCOMPARE(
            QProcess::execute("c++", {"-Wall", "-Wextra", "-pedantic", "-Werror", program + ".cpp", "-o", program}), 0);
        QProcess process;
        process.start(program, {});
        QVERIFY(process.waitForFinished());
        QCOMPARE(process.exitCode(), 6);
        QVERIFY(process.readAllStandardOutput().toStdString() == files[0].bytes);
    }
};

BINPOINT_SUITE(TestTfliteExport);
#include "test_tflite_export.moc"
