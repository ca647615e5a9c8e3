#include "codegen/export.h"
#include "codegen/nnef/tensor_file.h"
#include "model/base/limits.h"
#include "model/compose/layers.h"
#include "model/data/number_type.h"
#include "model/import/model.h"
#include "model/passes/passes.h"
#include "model/sim/run.h"
#include "tests/support/export_cases.h"
#include "tests/support/model_cases.h"
#include "tests/support/paths.h"
#include "tests/support/refusal.h"
#include "tests/support/suites.h"

#include <QProcess>
#include <QTemporaryDir>

#include <onnx/onnx_pb.h>

using namespace binpoint;
using namespace binpoint::test;
using Outputs = std::vector<Array>;

namespace {

Program withBits(const ExportCase& model, int bits)
{
    return model.fixed({.method = model.isTrained && bits == 8 ? Method::Auto : Method::Mse,
                        .activationBits = bits,
                        .weightBits = bits});
}

QString faultModel(const std::string& name)
{
    return QString::fromStdString((sourcePath("tests/data/faults") / name / "model.onnx").string());
}

/// A convolution of 2x2 pixels with one channel, a ReLU6 and a dense layer, with names that NNEF does not allow.
std::shared_ptr<const Graph> smallGraph()
{
    Builder builder;
    NodeId x = toChannelsLast(builder, builder.input("in", {1, 1, 2, 2}));
    builder.setLayer("/stem.conv");
    x = builder.conv(x, {{{2, 1, 2, 1}, {1, -0.5, 0.25, 0.125}}, {0.5, 0}}, {{}, {.padAfter = 1}});
    x = builder.reduce(op::Reduce::Kind::Max, builder.clamp(x, 0, 6), {1, 2}, false);
    builder.setLayer("head");
    builder.output("2 größe", builder.dense(x, {{{1, 2}, {0.5, -0.25}}}));
    return std::make_shared<const Graph>(deploy(std::move(builder).finish()));
}

} // namespace

class TestInterchange : public QObject {
    Q_OBJECT

    Path scratch() const { return m_scratch.path().toStdString(); }

    Path exported(const Program& program, ExportFormat format) const
    {
        const Path path = scratch() / ("model." + exportFormatNames[format]);
        remove_all(path);
        writeFiles(scratch(), exportFiles(program, {format}));
        return path;
    }

    Outputs underOnnxruntime(const Program& program, const ExportCase& model)
    {
        // Its fused 8-bit softmax is wrong on very short axes, which only the random graphs have.
        PythonRuntime& runtime = model.isRandom ? m_plainRuntime : m_optimisedRuntime;
        return runtime.run(exportFiles(program, {ExportFormat::Onnx}), *program.graph, model.samples);
    }

    /// The outputs for the first sample.
    Outputs underKhronos(const Program& program, const Dataset& samples) const
    {
        const Graph& graph = *program.graph;
        QStringList arguments{exported(program, ExportFormat::Nnef).string().c_str(), "--input"};
        for (int i = 0; i < std::ssize(graph.inputs); ++i) {
            const std::span<const float> values = samples.sample(i, 0);
            arguments << m_scratch.filePath(QString("in%1.dat").arg(i));
            writeFile(arguments.back().toStdString(),
                      nnef_export::tensorFile({{}, graph[graph.inputs[i].node].shape, {values.begin(), values.end()}}));
        }
        arguments << "--output";
        for (std::size_t i = 0; i < graph.outputs.size(); ++i)
            arguments << m_scratch.filePath(QString("out%1.dat").arg(i));
        QProcess infer;
        infer.start(qEnvironmentVariable("BINPOINT_NNEF_INFER"), arguments);
        if (!infer.waitForFinished(-1) || infer.exitStatus() != QProcess::NormalExit || infer.exitCode() != 0)
            refuse("{}", infer.readAllStandardError().toStdString());
        Outputs outputs;
        for (const QString& file : arguments.last(std::ssize(graph.outputs)))
            outputs.push_back({{}, decodeNumbers(readFile(file.toStdString(), limits::dataBytes).substr(128), {})});
        return outputs;
    }

    QTemporaryDir m_scratch;
    PythonRuntime m_plainRuntime{sourcePath("tests/codegen/run_onnxruntime.py"), {"plain"}};
    PythonRuntime m_optimisedRuntime{sourcePath("tests/codegen/run_onnxruntime.py"), {"optimised"}};
    PythonRuntime m_khronos{sourcePath("tests/codegen/run_khronos.py"), {}, "BINPOINT_NNEF_PYTHON"};

private slots:
    void onnxReadsBack_data() { addRandomExportRows(); }
    void onnxReadsBack()
    {
        QFETCH(QString, path);
        const ExportCase model(path);
        const Model again = importRunnableModel(exported({model.graph}, ExportFormat::Onnx));
        QVERIFY(relativeError(run({again.graph}, model.samples), run({model.graph}, model.samples)) < 1e-4);
    }

    void onnxruntimeAgrees_data()
    {
        if (!PythonRuntime::isAvailable())
            QSKIP("needs BINPOINT_PYTHON to name a Python that has numpy, onnx and onnxruntime");
        addAllExportRows();
    }

    void onnxruntimeAgrees()
    {
        QFETCH(QString, path);
        const ExportCase model(path);
        const Outputs reference = run({model.graph}, model.samples);
        const double error = relativeError(underOnnxruntime({model.graph}, model), reference);
        QVERIFY2(error < 1e-4, qPrintable(QString::number(error)));
        for (const int bits : {8, 16}) {
            const Program fixed = withBits(model, bits);
            const double ours = sqnrOf(run(fixed, model.samples), reference);
            const double theirs = sqnrOf(underOnnxruntime(fixed, model), reference);
            const std::string figures = fmt::format("float off by {:.0e}; {} bits: {:.1f} dB simulated, {:.1f} dB run",
                                                    error, bits, ours, theirs);
            if (model.isTrained)
                qInfo("%s", figures.c_str());
            // A few outputs say less than a test set does, since ties round to even there and up here.
            QVERIFY2(theirs > ours - (model.isTrained ? 1.5 : 6), figures.c_str());
        }
    }

    /// Signed ones cost onnxruntime up to 11 dB, but only on x86 without VNNI, where the test above may never run.
    void onnxWeightsAreUnsigned()
    {
        const Dataset samples{2, {{0, 1, 2, 3, -3, 1, 0.5, 2}}};
        onnx::ModelProto model;
        QVERIFY(model.ParseFromString(
            readFile(exported(withBits({smallGraph(), samples}, 8), ExportFormat::Onnx), 10'000)));
        std::map<std::string, onnx::TensorProto> constants;
        for (const onnx::TensorProto& tensor : model.graph().initializer())
            constants[tensor.name()] = tensor;
        QCOMPARE(constants["head_weights_integers"].data_type(), onnx::TensorProto::UINT8);
        QVERIFY(constants["head_weights_integers"].raw_data() == "\xC0\x60");
        QVERIFY(constants["head_weights_zero"].raw_data() == "\x80");
    }

    void khronosAgrees_data()
    {
        if (qEnvironmentVariableIsEmpty("BINPOINT_NNEF_INFER"))
            QSKIP("needs BINPOINT_NNEF_INFER to name the program `infer` of Khronos' NNEF-Tools");
        addAllExportRows();
    }

    void khronosAgrees()
    {
        QFETCH(QString, path);
        const ExportCase model(path);
        if (std::ranges::any_of(model.graph->nodes, [](const Node& node) { return node.rank() > 5; }))
            QSKIP("`infer` takes at most 5 axes");
        const Dataset sample = firstSamples(model.samples, 1);
        const double error = relativeError(underKhronos({model.graph}, sample), run({model.graph}, sample));
        QVERIFY2(error < 1e-4, qPrintable(QString::number(error)));
        if (model.isTrained)
            qInfo("float off by %.0e", error);
        // It parses integer files and checks their shapes, but does not compute with them properly.
        QCOMPARE(underKhronos(withBits(model, 8), sample).size(), model.graph->outputs.size());
    }

    void khronosComputesFixedPoint_data()
    {
        if (!PythonRuntime::isAvailable("BINPOINT_NNEF_PYTHON"))
            QSKIP("needs BINPOINT_NNEF_PYTHON to name a Python that has nnef, nnef_tools and torch");
        addAllExportRows();
        for (const std::string name : {"nnef-bias-axis", "nnef-deconv-axis"})
            QTest::newRow(name.c_str()) << faultModel(name);
    }

    void khronosComputesFixedPoint()
    {
        QFETCH(QString, path);
        const ExportCase model(path);
        const Outputs reference = run({model.graph}, model.samples);
        const Program fixed = withBits(model, 8);
        Outputs outputs;
        QCOMPARE(refusal([&] {
                     outputs = m_khronos.run(exportFiles(fixed, {ExportFormat::Nnef}), *model.graph, model.samples);
                 }),
                 "(not refused)");
        const double ours = sqnrOf(run(fixed, model.samples), reference);
        const double theirs = sqnrOf(outputs, reference);
        const std::string figures = fmt::format("{:.1f} dB simulated, {:.1f} dB run", ours, theirs);
        if (model.isTrained || theirs < ours - 1.5)
            qInfo("%s", figures.c_str());
        QVERIFY2(theirs > ours - (model.isTrained ? 1.5 : 6), figures.c_str());
    }

    /// NNEF lines shapes up from axis 0, and a bias and a deconv's filter have their channels on axis 1.
    void nnefScalesLieAlongTheChannels()
    {
        const auto quantization = [&](const char* name) {
            const Path folder = exported(ExportCase(faultModel(name)).fixed({withWidths({}, 8)}), ExportFormat::Nnef);
            return QString::fromStdString(readFile(folder / "graph.quant", 10'000));
        };
        const QString dense = quantization("nnef-bias-axis");
        VERIFY_CONTAINS(dense, "_bias\": zero_point_linear_quantize(zero_point = [[0, 0, 0, 0]], scale = [[");
        VERIFY_CONTAINS(dense, "_weights\": zero_point_linear_quantize(zero_point = [0, 0, 0, 0], scale = [0");
        VERIFY_CONTAINS(quantization("nnef-deconv-axis"),
                        "_weights\": zero_point_linear_quantize(zero_point = [[0, 0, 0]], scale = [[");
    }

    void nnefIsAsKhronosAcceptedIt()
    {
        const Dataset samples{2, {{0, 1, 2, 3, -3, 1, 0.5, 2}}};
        const Path folder = exported(withBits({smallGraph(), samples}, 8), ExportFormat::Nnef);
        const auto text = [&](const char* name) { return QString::fromStdString(readFile(folder / name, 10'000)); };
        const QString graph = text("graph.nnef");
        VERIFY_CONTAINS(graph,
                        "graph model(t_in) -> (t_2_gr_e)\n{\n    t_in = external<scalar>(shape = [1, 1, 2, 2]);\n");
        VERIFY_CONTAINS(graph, "head_bias = variable<scalar>(shape = [1, 1], label = 'head_bias');");
        VERIFY_CONTAINS(graph, "border = 'constant', padding = [(0, 0), (0, 1)], stride = [1, 1], dilation = [1, 1]");
        VERIFY_CONTAINS(graph, ", 0.0, 6.0);\n    stem_conv = max_reduce(");
        VERIFY_CONTAINS(graph, "t_2_gr_e = linear(stem_conv_reshaped, head_weights, head_bias);\n}\n");
        VERIFY_CONTAINS(text("graph.quant"), "_weights\": zero_point_linear_quantize(zero_point = [0, 0], scale = "
                                             "[0.015625, 0.00390625], bits = 8, signed = true, symmetric = false);");

        std::vector<quint32> header{0x0001'EF4E, 2, 2, 1, 2, 0, 0, 0, 0, 0, 0, 8, 3};
        header.resize(32);
        QVERIFY(readFile(folder / "head_weights.dat", 1000) == littleEndianBytes(header) + "\x40\xE0");
    }

    void preprocessingIsPartOfTheExport()
    {
        const Program program{smallGraph(), {}, {0.5, {1}, {0.25}}};
        const Dataset raw{1, {{2, 3, 5, 1}}};
        const Model again = importRunnableModel(exported(program, ExportFormat::Onnx));
        QCOMPARE(again.graph->outputs[0].name, "2 größe");
        QVERIFY(relativeError(run({again.graph}, raw),
                              run(program, preprocessed(raw, program.preprocessing, *program.graph))) < 1e-6);
    }

    void aStateBetweenCallsIsRefusedByLayer()
    {
        Builder builder;
        const NodeId x = builder.input("x", {1, 2});
        builder.setLayer("memory");
        const NodeId state = builder.add(op::CallState{{1, 2}}, {});
        const NodeId total = builder.sum(x, state);
        builder.setNext(state, total);
        builder.output("y", total);
        const Program program{std::make_shared<const Graph>(deploy(std::move(builder).finish()))};
        for (const ExportFormat format : {ExportFormat::Onnx, ExportFormat::Nnef})
            VERIFY_REFUSED(exportFiles(program, {format}), "keeps a state between calls");
    }
};

BINPOINT_SUITE(TestInterchange);
#include "test_interchange.moc"
