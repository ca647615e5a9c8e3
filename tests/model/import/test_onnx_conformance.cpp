#include "model/base/limits.h"
#include "model/import/model.h"
#include "model/import/onnx/onnx_file.h"
#include "model/sim/run.h"
#include "tests/support/suites.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cmath>
#include <set>

using namespace binpoint;

namespace {

/// Every operator that PyTorch's exporters and tf2onnx wrote for the model corpus.
const QStringList corpusOperators =
    QString("Add AveragePool BatchNormalization Cast Clip Concat Constant ConstantOfShape Conv ConvTranspose Div Elu "
            "Erf Exp Flatten GRU Gather Gelu Gemm GlobalAveragePool HardSigmoid HardSwish LSTM LayerNormalization "
            "LeakyRelu LogSoftmax MatMul MaxPool Min Mod Mul PRelu Pad Pow ReduceMax ReduceMean Relu Reshape Resize "
            "Shape Sigmoid Slice Softmax Split Sqrt Squeeze Sub Tanh Transpose Unsqueeze")
        .split(' ');

/// The float32 cases of those operators that are refused, and why.
const std::map<QString, QString> exceptions{
    {"test_batchnorm_epsilon_training_mode", "training mode"},
    {"test_batchnorm_example_training_mode", "training mode"},
    {"test_cast_FLOAT_to_BFLOAT16", "finite"},
    {"test_cast_FLOAT_to_STRING", "strings"},
    {"test_castlike_FLOAT_to_BFLOAT16_expanded", "finite"},
    {"test_castlike_FLOAT_to_STRING_expanded", "strings"},
    {"test_maxpool_with_argmax_2d_precomputed_pads", "indices"},
    {"test_maxpool_with_argmax_2d_precomputed_strides", "indices"},
    {"test_mod_mixed_sign_float32", "to be constant"},
    {"test_reshape_allowzero_reordered", "shape"},
    {"test_slice_start_out_of_bounds", "without elements"},
    {"test_split_zero_size_splits", "add up to 0"},
};

struct Outcome {
    enum { Passed, Refused, Wrong } kind = Passed;
    QString reason;
};

/// A folder of ONNX's test data: a model, and tensors for its inputs and outputs.
class Case {
public:
    explicit Case(Path folder) : m_folder(std::move(folder))
    {
        QVERIFY(m_model.ParseFromString(readFile(m_folder / "model.onnx", limits::modelBytes)));
    }

    bool isFloatCaseOf(const QStringList& operators) const
    {
        const onnx::GraphProto& graph = m_model.graph();
        return graph.node_size() == 1 && operators.contains(graph.node(0).op_type().c_str()) &&
               graph.input_size() > 0 && graph.input(0).type().tensor_type().elem_type() == onnx::TensorProto::FLOAT;
    }

    /// Runs it with all inputs free, and with all but the first bound as constants. Neither may be wrong.
    Outcome outcome() const
    {
        const Outcome free = attempt(false);
        const Outcome bound = attempt(true);
        return free.kind == Outcome::Wrong || (free.kind == Outcome::Passed && bound.kind == Outcome::Refused) ? free
                                                                                                               : bound;
    }

private:
    std::string tensorBytes(const char* role, std::size_t index) const
    {
        return readFile(m_folder / "test_data_set_0" / fmt::format("{}_{}.pb", role, index), limits::dataBytes);
    }

    Outcome attempt(bool bindsConstants) const
    {
        try {
            onnx::ModelProto model = m_model;
            std::set<std::string> initialized;
            for (const auto& initializer : model.graph().initializer())
                initialized.insert(initializer.name());
            Dataset samples{.count = 1};
            std::size_t index = 0;
            for (const auto& input : m_model.graph().input()) {
                if (initialized.contains(input.name()))
                    continue;
                onnx::TensorProto tensor;
                if (!tensor.ParseFromString(tensorBytes("input", index)))
                    refuse("input {} is no tensor", index);
                tensor.set_name(input.name());
                tensor.set_data_type(input.type().tensor_type().elem_type()); // bfloat16 is saved as uint16
                if (index++ == 0 || !bindsConstants)
                    samples.inputs.push_back(onnx_import::parseTensor(tensor.SerializeAsString()).values);
                else
                    *model.mutable_graph()->add_initializer() = tensor;
            }
            const Path file = Path(m_scratch.path().toStdString()) / "model.onnx";
            writeFile(file, model.SerializeAsString());
            return compared(importRunnableModel(file).graph, samples);
        } catch (const Error& error) {
            return {Outcome::Refused, error.what()};
        }
    }

    Outcome compared(const std::shared_ptr<const Graph>& graph, const Dataset& samples) const
    {
        for (std::size_t i = 0; i < samples.inputs.size(); ++i) {
            if (!std::ranges::all_of(samples.inputs[i], [](float x) { return std::isfinite(x); }))
                return {Outcome::Refused, "samples have to be finite"};
            if (std::ssize(samples.inputs[i]) != (*graph)[graph->inputs[i].node].size())
                return {Outcome::Refused, "the data has another shape than the model declares"};
        }
        const std::vector<Array> outputs = run({graph}, samples);
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            const Array expected = onnx_import::parseTensor(tensorBytes("output", i));
            if (const Shape& shape = (*graph)[graph->outputs[i].node].shape; shape != expected.shape)
                return {Outcome::Wrong, (describe(shape) + " for " + describe(expected.shape)).c_str()};
            for (std::size_t k = 0; k < expected.values.size(); ++k) {
                const float wanted = expected.values[k];
                const float got = outputs[i].values[k];
                // The relative tolerance is that of ONNX's own runner.
                if (got != wanted && !(std::abs(got - wanted) <= 1e-5 + 1e-3 * std::abs(wanted)) &&
                    !(std::isnan(got) && std::isnan(wanted)))
                    return {Outcome::Wrong, fmt::format("output {}[{}] is {} for {}", i, k, got, wanted).c_str()};
            }
        }
        return {};
    }

    Path m_folder;
    onnx::ModelProto m_model;
    QTemporaryDir m_scratch;
};

QDir suiteFolder(const QString& suite)
{
    return qEnvironmentVariable("BINPOINT_ONNX_TESTDATA", "/usr/share/libonnx-testdata/data") + "/" + suite;
}

} // namespace

class TestOnnxConformance : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        if (!suiteFolder("node").exists())
            QSKIP("needs ONNX's test data: install libonnx-testdata, or set BINPOINT_ONNX_TESTDATA");
    }

    void isRightOrRefused_data()
    {
        QTest::addColumn<QString>("suite");
        QTest::addColumn<int>("leastPassed");
        QTest::newRow("pytorch-converted") << "pytorch-converted" << 82;
        QTest::newRow("pytorch-operator") << "pytorch-operator" << 31;
        QTest::newRow("simple") << "simple" << 10;
        QTest::newRow("node") << "node" << 580;
    }

    void isRightOrRefused()
    {
        QFETCH(QString, suite);
        QFETCH(int, leastPassed);
        const QFileInfoList folders = suiteFolder(suite).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot);
        int passed = 0;
        QStringList faults;
        for (const QFileInfo& folder : folders) {
            const Case testCase(folder.filesystemFilePath());
            const Outcome outcome = testCase.outcome();
            const QString name = folder.fileName();
            const bool isExcused = exceptions.contains(name) && outcome.reason.contains(exceptions.at(name));
            const bool mustPass = suite == "node" && testCase.isFloatCaseOf(corpusOperators) && !isExcused;
            passed += outcome.kind == Outcome::Passed;
            if (outcome.kind == Outcome::Wrong || (outcome.kind == Outcome::Refused && mustPass))
                faults << name + ": " + outcome.reason;
        }
        qInfo("%d of %lld cases pass", passed, folders.size());
        for (const QString& fault : faults)
            qWarning("%s", qPrintable(fault));
        QCOMPARE(faults.size(), 0);
        QVERIFY(passed >= leastPassed);
    }
};

BINPOINT_SUITE(TestOnnxConformance);
#include "test_onnx_conformance.moc"
